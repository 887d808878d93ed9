// Reshapes that move data: tiles by a map of their pieces, and rows one at a time.

#include <algorithm>
#include <numeric>

#include "kernels/core/streams.h"
#include "kernels/shape/reshape/op.h"

namespace tensim::kernels {
namespace {

// Builds each output tile from the pieces of input tiles that a map, made by the host, lists.
struct TiledReshape {
  Program& program;
  CircularBuffer& map;
  CircularBuffer& in;

  struct Source {
    int64_t page;
    int64_t segments;  // Runs that are contiguous in both tiles: at most a row of a face.
  };

  // The reader leaves a tile's sources here for the writer, as the map's one-page buffer does on the device.
  std::vector<Source> sources{};

  struct Extent {
    explicit Extent(const TensorSpec& tensor)
        : height(tensor.dim(-2)), width(tensor.dim(-1)), down(tensor.height_tiles()), across(tensor.width_tiles()) {}
    int64_t height;
    int64_t width;
    int64_t down;  // In tiles.
    int64_t across;
  };
  Extent from{program.input().spec()};
  Extent to{program.output().spec()};

  // Output tiles whose sources repeat, as far as they go.
  std::vector<Range> runs{};

  void find_runs(Range tiles) {
    const auto band = [](const Extent& extent) { return extent.height % kTileSide == 0 ? kTileSide : extent.height; };
    const int64_t bands = band(from) * from.width / std::gcd(band(from) * from.width, band(to) * to.width);
    const int64_t period = std::min(bands, tiles.count) * ceil_div(band(to), kTileSide) * to.across;
    // Within a long row of tiles, each has the same sources as its neighbour.
    constexpr int64_t kLongRow = 256;
    if (from.width != to.width || to.across < kLongRow) {
      runs.push_back(program.loop(tiles, period));
      return;
    }
    for (int64_t row = tiles.first / to.across; row * to.across < tiles.end(); ++row) {
      runs.push_back(program.loop(tiles.overlap({row * to.across, to.across})));
    }
  }

  void find_sources(int64_t tile) {
    const int64_t tile_row = tile / to.across;
    const Range rows = Range{tile_row % to.down * kTileSide, kTileSide}.clipped(to.height);
    const Range columns = Range{tile % to.across * kTileSide, kTileSide}.clipped(to.width);
    const int64_t first_row = tile_row / to.down * to.height + rows.first;

    sources.clear();
    for (int64_t row = first_row; row < first_row + rows.count; ++row) {
      int64_t in_row = (row * to.width + columns.first) / from.width;
      int64_t in_column = (row * to.width + columns.first) % from.width;
      for (int64_t column = columns.first; column < columns.end();) {
        const int64_t page =
            (in_row / from.height * from.down + in_row % from.height / kTileSide) * from.across + in_column / kTileSide;
        if (sources.empty() || sources.back().page != page) sources.push_back({page, 0});
        ++sources.back().segments;
        const int64_t length = std::min({kFaceSide - column % kFaceSide, kFaceSide - in_column % kFaceSide,
                                         columns.end() - column, from.width - in_column});
        column += length;
        in_column += length;
        if (in_column == from.width) std::tie(in_row, in_column) = std::pair(in_row + 1, 0);
      }
    }
    // The map is grouped by input tile.
    std::ranges::sort(sources, {}, &Source::page);
    auto last = sources.begin();
    for (auto next = sources.begin(); next != sources.end(); ++next) {
      if (next->page != last->page) {
        *++last = *next;
      } else if (next != last) {
        last->segments += next->segments;
      }
    }
    if (!sources.empty()) sources.erase(last + 1, sources.end());
  }

  Kernel read(DataMover& core, Range run) {
    const auto banks = std::ssize(program.board().dram.banks);
    const Cycles scan = program.step("reshape_scan");
    for (int64_t tile = run.first; tile < run.end(); ++tile) {
      co_await core.cb_reserve_back(map, 1);
      find_sources(tile);
      core.noc_async_read(sim::NocAddress::in_dram(static_cast<int>(tile % banks)), map.page_size());
      co_await core.noc_async_read_barrier();
      core.cb_push_back(map, 1);
      for (const Source& source : sources) {
        co_await core.cb_reserve_back(in, 1);
        program.input().read(core, source.page);
        co_await core.noc_async_read_barrier();
        core.cb_push_back(in, 1);
        core.spend(scan * source.segments);
      }
    }
  }

  Kernel write(DataMover& core, Range run) {
    const Cycles copy = program.step("reshape_segment");
    const Bytes segment = element_size(program.input().spec().dtype) * kFaceSide;
    for (int64_t tile = run.first; tile < run.end(); ++tile) {
      co_await core.cb_wait_front(map, 1);
      for (const Source& source : sources) {
        co_await core.cb_wait_front(in, 1);
        core.noc_async_copy_local(source.segments, segment, copy);
        co_await core.noc_async_read_barrier();
        core.cb_pop_front(in, 1);
      }

      program.output().write(core, tile);
      co_await core.noc_async_write_barrier();
      core.cb_pop_front(map, 1);
    }
  }

  Kernel each_run(DataMover& core, Kernel (TiledReshape::*kernel)(DataMover&, Range)) {
    for (const Range run : runs) co_await (this->*kernel)(core, run);
  }
};

// One row at a time. Rows that are not multiples of 16 B are put together in a scratch page by the RISC.
Kernel reshape_rows(DataMover& core, Program& program, Range rows) {
  TensorPages& input = program.input();
  TensorPages& output = program.output();
  const int64_t in_size = input.page_size().count;
  const int64_t out_size = output.page_size().count;
  const int64_t alignment = program.board().l1_alignment.count;
  const bool aligned = in_size % alignment == 0 && out_size % alignment == 0;
  const Cycles copy_call = program.step("memmove_call");
  const Cycles copy_byte = program.step("memmove_byte");
  const int64_t element = element_size(output.spec().dtype).count;
  for (int64_t row = rows.first; row < rows.end(); ++row) {
    input.read(core, row);
    co_await core.noc_async_read_barrier();
    for (int64_t at = row * in_size; at < (row + 1) * in_size;) {
      const int64_t next = std::min(round_up(at + 1, out_size), (row + 1) * in_size);
      co_await core.noc_async_write_barrier();
      if (aligned) {
        output.write(core, at / out_size, Bytes(next - at), at % out_size / element);
      } else {
        core.spend(copy_call + copy_byte * (next - at));
        if (next % out_size == 0) output.write(core, at / out_size);
      }
      at = next;
    }
  }
  co_await core.noc_async_write_barrier();
}

void build_row_major(Program& program) {
  const TensorSpec& input = program.input().spec();
  program.launch_on(program.grid());
  // Each RISC's share must make whole output rows.
  const int64_t out_width = program.output().spec().padded_width();
  const int64_t step = out_width / std::gcd(input.padded_width(), out_width);
  for (const auto& [core, share] : program.loops(split_with_cliff(input.rows() / step, program.grid()), 2)) {
    program.buffer(core, "scratch", 2, input.page_size() + program.output().page_size());
    const Range first_half{share.first * step, ceil_div(share.count, 2) * step};
    program.reader(core, reshape_rows, program, first_half);
    program.writer(core, reshape_rows, program, Range{first_half.end(), share.count / 2 * step});
  }
}

}  // namespace

void build(const Reshape& /*params*/, Program& program) {
  const TensorSpec& input = program.input().spec();
  expect_same_volume(input.shape, program.output().spec().shape);
  if (!input.tiled()) {
    build_row_major(program);
    return;
  }
  constexpr Bytes kMapPage{64 * 16};  // An entry for each row of each face.
  for (const auto& [core, tiles] : split_work(program.output().spec().pages(), program.grid())) {
    auto& plan = program.keep(
        TiledReshape{program, program.buffer(core, "map", 1, kMapPage), program.buffer(core, "in", 1, input.dtype)});
    program.buffer(core, "scratch", 1, input.dtype);
    plan.find_runs(tiles);
    program.reader(core, &TiledReshape::each_run, plan, &TiledReshape::read);
    program.writer(core, &TiledReshape::each_run, plan, &TiledReshape::write);
  }
}

}  // namespace tensim::kernels
