// The kernels of the three launches.

#include <bit>

#include "kernels/core/streams.h"
#include "kernels/reduction/top_k_route/op.h"

namespace tensim::kernels {
namespace {

// The rows of a tensor that lie in a row of its tiles.
Range rows_in(const TensorSpec& tiled, int64_t tile_row) {
  const Range rows = Range{tile_row % tiled.height_tiles() * kTileSide, kTileSide}.clipped(tiled.dim(-2));
  return {tile_row / tiled.height_tiles() * tiled.dim(-2) + rows.first, rows.count};
}

// Untilizes blocks of up to eight tiles, and raises minus infinity to the least finite value.
struct Preparation {
  Program& program;
  const TensorSpec& scores = program.input().spec();
  int64_t block = std::min<int64_t>(scores.width_tiles(), 8);
  int64_t blocks_per_row = ceil_div(scores.width_tiles(), block);

  [[nodiscard]] Range columns(int64_t unit) const {
    return Range{unit % blocks_per_row * block, block}.clipped(scores.width_tiles());
  }
  [[nodiscard]] int64_t first_tile(int64_t unit) const {
    return unit / blocks_per_row * scores.width_tiles() + columns(unit).first;
  }

  Kernel clamp(ComputeEngine& core, CircularBuffer& in, CircularBuffer& out, Range units) const {
    const Cycles maximum = sfpu_cost(program.board(), "relu");
    for (int64_t unit = units.first; unit < units.end(); ++unit) {
      const int64_t tiles = columns(unit).count;
      co_await core.cb_reserve_back(out, block);
      core.tile_regs_acquire();
      for (int64_t tile = 0; tile < tiles; ++tile) {
        co_await core.cb_wait_front(in, 1);
        core.copy_tiles(in, 1);
        core.cb_pop_front(in, 1);
      }
      core.sfpu_tiles(maximum, tiles);
      core.pack_untilize_tiles(out, tiles);
      core.cb_push_back(out, block);
    }
  }

  Kernel write(DataMover& core, CircularBuffer& out, Range units) const {
    for (int64_t unit = units.first; unit < units.end(); ++unit) {
      const Range rows = rows_in(scores, unit / blocks_per_row);
      const Range part = Range{columns(unit).first * kTileSide, block * kTileSide}.clipped(scores.dim(-1));
      co_await core.cb_wait_front(out, block);
      for (int64_t row = rows.first; row < rows.end(); ++row)
        program.output().write(core, row, element_size(scores.dtype) * part.count, part.first);
      co_await core.noc_async_write_barrier();
      core.cb_pop_front(out, block);
    }
  }

  void start() const {
    for (const auto& [core, units] : split_with_cliff(scores.rows() / kTileSide * blocks_per_row, program.grid())) {
      CircularBuffer& in = program.buffer(core, "in", 2 * block, scores.dtype);
      CircularBuffer& out = program.buffer(core, "out", 2 * block, scores.dtype);
      const Range tiles{first_tile(units.first), first_tile(units.end()) - first_tile(units.first)};
      program.reader(core, read_pages, Stream{program.input(), tiles, in});
      program.compute(core, &Preparation::clamp, *this, in, out, units);
      program.writer(core, &Preparation::write, *this, out, units);
    }
  }
};

// A core takes whole rows. It sorts each chunk of a row across the SFPU's lanes, and merges it with the best so far.
struct Selection {
  static constexpr int64_t kLeastChunk = 512;

  Program& program;
  const TensorSpec& scores = program.input().spec();
  int64_t chunk = std::max<int64_t>(std::bit_ceil(static_cast<uint64_t>(program.output().spec().dim(-1))), kLeastChunk);
  int64_t chunks = ceil_div(scores.dim(-1), chunk);
  int64_t tiles = ceil_div(chunk, kTileSide* kTileSide);

  Kernel read(DataMover& core, CircularBuffer& in, Range rows) const {
    for (int64_t row = rows.first; row < rows.end(); ++row) {
      for (int64_t first = 0; first < scores.dim(-1); first += chunk) {
        co_await core.cb_reserve_back(in, tiles);
        program.input().read(core, row, element_size(scores.dtype) * std::min(chunk, scores.dim(-1) - first), first);
        co_await core.noc_async_read_barrier();
        core.cb_push_back(in, tiles);
      }
    }
  }

  Kernel select(ComputeEngine& core, CircularBuffer& in, CircularBuffer& out, Range rows) const {
    const int64_t levels = std::bit_width(static_cast<uint64_t>(chunk)) - 1;
    const int64_t stages = levels * (levels + 1) / 2 + 1 + levels;  // To sort, to merge and to rebuild.
    const Cycles sort = program.step("row_sort_stage") * (stages * chunk / kLeastChunk) + program.step("sfpu_init") * 2;
    for (int64_t row = rows.first; row < rows.end(); ++row) {
      core.tile_regs_acquire();
      for (int64_t done = 0; done < chunks; ++done) {
        co_await core.cb_wait_front(in, tiles);
        core.reconfigure();
        core.copy_tiles(in, tiles);
        core.cb_pop_front(in, tiles);
        core.sfpu_tiles(sort, 1);
      }
      core.transpose_tiles(out, tiles);
      co_await core.cb_reserve_back(out, 1);
      core.pack_untilize_tiles(out, 1);
      core.cb_push_back(out, 1);
    }
  }

  void start() const {
    program.set_compute({.fp32_dest_acc = true, .dst_full_sync = true});
    program.launch_on(program.grid());
    for (const auto& [core, rows] : program.deal(scores.rows(), CoreOrder::AlongRows)) {
      CircularBuffer& in = program.buffer(core, "in", 2 * tiles, scores.dtype);
      CircularBuffer& out = program.buffer(core, "out", 2, Bytes(4) * chunk);
      program.reader(core, &Selection::read, *this, in, rows);
      program.compute(core, &Selection::select, *this, in, out, rows);
      program.writer(core, write_pages, Stream{program.output(), rows, out});
    }
  }
};

// A unit is half a tile of results. Each data mover fetches the scores of eight of its rows, one read for each.
struct Gathering {
  static constexpr int64_t kRowsEach = 8;
  static constexpr Bytes kRead{64};

  Program& program;
  const TensorSpec& scores = program.input().spec();
  TensorPages& chosen = program.input(TopKRoute::Indices);
  int64_t width = chosen.spec().width_tiles();

  [[nodiscard]] Bytes half_tiles() const {
    Bytes size;
    for (const TensorSpec& output : program.op().outputs) size += element_size(output.dtype) * (kFaceSide * kTileSide);
    return size;
  }

  // Which scores won is not known, so they are spread over the row.
  Kernel fetch(DataMover& core, int64_t unit, int64_t first_row) const {
    const int64_t tile_row = unit / 2 / width;
    const Range all = rows_in(scores, tile_row);
    const Range rows = Range{all.first + unit % 2 * kFaceSide + first_row, kRowsEach}.clipped(all.end());
    const Range columns = Range{unit / 2 % width * kTileSide, kTileSide}.clipped(chosen.spec().dim(-1));
    const Cycles copy = program.step("element_copy");
    for (int64_t row = rows.first; row < rows.end(); ++row)
      chosen.read(core, row, Bytes(4) * columns.count, columns.first);
    core.spend(fill_cost(program.board(), Bytes(half_tiles().count / 2)));
    co_await core.noc_async_read_barrier();
    for (int64_t score = 0; score < rows.count * columns.count; ++score) {
      program.input().read(core, tile_row * scores.width_tiles() + (unit + score) % scores.width_tiles(), kRead);
      core.spend(copy * 3);  // Of its index to a list, and of both to the results.
    }
    co_await core.noc_async_read_barrier();
  }

  Kernel read(DataMover& core, CircularBuffer& results, Range units) const {
    for (int64_t unit = units.first; unit < units.end(); ++unit) {
      co_await core.cb_reserve_back(results, 1);
      co_await fetch(core, unit, 0);
      core.cb_push_back(results, 1);
    }
  }

  Kernel write(DataMover& core, CircularBuffer& results, Range units) const {
    for (int64_t unit = units.first; unit < units.end(); ++unit) {
      co_await fetch(core, unit, kRowsEach);
      co_await core.cb_wait_front(results, 1);
      for (size_t place = 0; place < program.op().outputs.size(); ++place) {
        TensorPages& output = program.output(place);
        output.write(core, unit / 2, Bytes(output.page_size().count / 2));
      }
      co_await core.noc_async_write_barrier();
      core.cb_pop_front(results, 1);
    }
  }

  void start() const {
    for (const auto& [core, units] : split_work(scores.rows() / kFaceSide * width, program.grid())) {
      CircularBuffer& results = program.buffer(core, "results", 2, half_tiles());
      program.other_buffers(core, 5);
      program.reader(core, &Gathering::read, *this, results, units);
      program.writer(core, &Gathering::write, *this, results, units);
    }
  }
};

}  // namespace

void build(const TopKRoute& params, Program& program) {
  const bool gathers = params.stage == TopKRouteStage::Gather;
  if (program.input().spec().tiled() == (params.stage == TopKRouteStage::Select) ||
      program.output().spec().tiled() != gathers) {
    throw Error("this step of a top-k has no kernel for these layouts");
  }
  if (gathers) {
    program.keep(Gathering{program}).start();
  } else if (params.stage == TopKRouteStage::Select) {
    program.keep(Selection{program}).start();
  } else {
    program.keep(Preparation{program}).start();
  }
}

}  // namespace tensim::kernels
