// A bitonic sort of each row of tiles: on one core, on cores that exchange tiles, or through the output's memory.

#include <bit>

#include "kernels/core/passes.h"
#include "kernels/reduction/signals.h"
#include "kernels/reduction/sort/op.h"
#include "kernels/reduction/sorting.h"

namespace tensim::kernels {
namespace {

// For each step of the network, how many tiles apart the two of a pair are.
std::vector<int64_t> pair_distances(int64_t tiles) {
  std::vector<int64_t> distances;
  for (int64_t run = 2; run <= tiles; run *= 2) {
    for (int64_t distance = run / 2; distance > 0; distance /= 2) distances.push_back(distance);
  }
  return distances;
}

int passes_at(int64_t distance) { return distance == 1 ? kPassesToSort64 : kPassesToMerge; }

// What the three factories share.
struct SortedRows {
  SortedRows(const Sort& sort, Program& own)
      : params(sort),
        program(own),
        input(own.input().spec()),
        rows(ceil_div(input.rows(), kTileSide)),
        width(input.width_tiles()),
        distances(pair_distances(width)),
        test(own.step("sort_tile_test")),
        convert(input.dtype == DataType::UInt16 ? own.step("element_copy") * (kTileSide * kTileSide) : Cycles()) {}

  // The data movers turn uint16 into float32 and back.
  [[nodiscard]] TilePair buffers(LogicalCore core, std::string_view name, int64_t tiles) const {
    return pair_of_buffers(program, core, name, tiles,
                           input.dtype == DataType::UInt16 ? DataType::Float32 : input.dtype, indices().spec().dtype);
  }
  [[nodiscard]] TensorPages& indices() const { return program.output(program.op().outputs.size() - 1); }

  void move(DataMover& core, TensorPages& tensor, int64_t tile, bool writing) const {
    if (tensor.spec().tiled()) {
      writing ? tensor.write(core, tile) : tensor.read(core, tile);
      return;
    }
    const Range lines = Range{tile / width * kTileSide, kTileSide}.clipped(input.rows());
    const Bytes size = element_size(tensor.spec().dtype) * kTileSide;
    for (int64_t line = lines.first; line < lines.end(); ++line) {
      const int64_t column = tile % width * kTileSide;
      writing ? tensor.write(core, line, size, column) : tensor.read(core, line, size, column);
    }
  }

  Kernel read(DataMover& core, TensorPages& tensor, int64_t tile, CircularBuffer& buffer, Cycles software) const {
    co_await core.cb_reserve_back(buffer, 1);
    move(core, tensor, tile, false);
    co_await core.noc_async_read_barrier();
    core.spend(software);
    core.cb_push_back(buffer, 1);
  }

  Kernel write(DataMover& core, TensorPages& tensor, int64_t tile, CircularBuffer& buffer, Cycles software) const {
    co_await core.cb_wait_front(buffer, 1);
    core.spend(software);
    move(core, tensor, tile, true);
    co_await core.noc_async_write_barrier();
    core.cb_pop_front(buffer, 1);
  }

  Sort params;
  Program& program;
  const TensorSpec& input;
  int64_t rows;  // These two count tiles.
  int64_t width;
  std::vector<int64_t> distances;
  Cycles test;  // Of whether a tile is the core's own. Kernels that share a row go through all of its tiles.
  Cycles convert;
};

// Each core keeps `share` tiles of a row in its L1. For a step whose pairs lie further apart, two cores swap copies.
class SortInL1 : SortedRows {
 public:
  SortInL1(const Sort& sort, Program& own, int64_t share)
      : SortedRows(sort, own),
        share_(share),
        cores_(width / share),
        barrier_(own.semaphore("barrier")),
        exchange_(own.semaphore("exchange")) {}

  void start() const {
    if (cores_ == 1) {
      for (const auto& [core, own] : split_work(rows, program.grid(), CoreOrder::AlongRows)) start_core(core, 0, own);
    } else {
      for (int64_t place = 0; place < cores_; ++place) start_core(core_at(place), place, {0, rows});
    }
  }

 private:
  struct Core {
    int64_t place;
    Range rows;
    TilePair in;
    TilePair out;
    TilePair sent;
    TilePair received;
  };

  [[nodiscard]] LogicalCore core_at(int64_t place) const {
    return nth_core(place, program.grid(), CoreOrder::AlongRows);
  }
  [[nodiscard]] Range tiles_of(const Core& own, int64_t row) const {
    return {row * width + own.place * share_, share_};
  }

  void start_core(LogicalCore core, int64_t place, Range own_rows) const {
    const TilePair out = buffers(core, "out", 2);
    const Core own{place,
                   own_rows,
                   buffers(core, "in", cores_ > 1 ? 2 : 4),
                   out,
                   cores_ > 1 ? buffers(core, "sent", 2) : out,
                   cores_ > 1 ? buffers(core, "received", 2) : out};
    program.buffer(core, "other buffers", cores_ > 1 ? 6 : 1, DataType::UInt8);
    program.reader(core, &SortInL1::read_values, *this, own);
    program.compute(core, &SortInL1::sort, *this, SortNetwork(program, core, buffers(core, "sorted", share_)), own);
    program.writer(core, &SortInL1::write_values, *this, own);
  }

  // The first core hears from all the others, and then releases them one by one.
  Kernel meet(DataMover& core, int64_t place) const {
    if (place > 0) co_await signal_one(core, barrier_, core_at(0));
    co_await core.noc_semaphore_wait(barrier_, place > 0 ? 1 : cores_ - 1);
    for (int64_t other = 1; place == 0 && other < cores_; ++other) co_await signal_one(core, barrier_, core_at(other));
  }

  Kernel swap_tiles(DataMover& core, Core own, LogicalCore peer) const {
    for (int64_t tile = 0; tile < share_; ++tile) {
      co_await core.cb_reserve_back(own.received.values, 1);
      co_await core.cb_reserve_back(own.received.indices, 1);
      co_await signal_one(core, exchange_, peer);
      co_await core.noc_semaphore_wait(exchange_, 1);
      for (CircularBuffer* buffer : {&own.sent.values, &own.sent.indices}) {
        co_await core.cb_wait_front(*buffer, 1);
        core.noc_async_write(core.l1_of(peer), buffer->page_size());
      }
      co_await core.noc_async_write_barrier();
      core.cb_pop_front(own.sent.values, 1);
      core.cb_pop_front(own.sent.indices, 1);
      co_await signal_one(core, exchange_, peer);
      co_await core.noc_semaphore_wait(exchange_, 1);
      core.cb_push_back(own.received.values, 1);
      core.cb_push_back(own.received.indices, 1);
    }
  }

  // It also writes the sorted indices.
  Kernel read_values(DataMover& core, Core own) const {
    for (int64_t row = own.rows.first; row < own.rows.end(); ++row) {
      const Range tiles = tiles_of(own, row);
      for (int64_t tile = tiles.first; tile < tiles.end(); ++tile)
        co_await read(core, program.input(), tile, own.in.values, convert);
      for (const int64_t distance : distances) {
        if (distance < share_) continue;
        co_await meet(core, own.place);
        co_await swap_tiles(core, own, core_at(own.place ^ (distance / share_)));
      }
      for (int64_t tile = tiles.first; tile < tiles.end(); ++tile)
        co_await write(core, indices(), tile, own.out.indices, Cycles());
    }
  }

  Kernel sort(ComputeEngine& core, SortNetwork network, Core own) const {
    for (int64_t row = 0; row < own.rows.count; ++row) {
      for (int64_t pair = 0; pair < share_ / 2; ++pair) co_await network.take(core, own.in, kPassesToSort64);
      for (const int64_t distance : distances | std::views::drop(1)) {
        core.spend(test * (width - share_));
        for (int64_t pair = 0; pair < share_ / 2; ++pair) {
          if (distance < share_) {
            co_await network.wait_for_packer(core);
            network.step(core, passes_at(distance));
            continue;
          }
          co_await network.give(core, own.sent, 2, /*transposing=*/false);
          // Both cores merge each pair, and each keeps one half.
          for (int tile = 0; tile < 2; ++tile)
            co_await network.take(core, own.received, 2 * kPassesToMerge, 1, /*transposing=*/false);
        }
      }
      co_await network.give(core, own.out, share_);
    }
  }

  // It first makes the row's indices.
  Kernel write_values(DataMover& core, Core own) const {
    for (int64_t row = own.rows.first; row < own.rows.end(); ++row) {
      const Range tiles = tiles_of(own, row);
      for (int64_t tile = 0; tile < share_; ++tile)
        co_await generate_indices(core, program, own.in.indices, params.copies_index_rows);
      for (int64_t tile = tiles.first; tile < tiles.end(); ++tile)
        co_await write(core, program.output(), tile, own.out.values, convert);
    }
  }

  int64_t share_;
  int64_t cores_;  // For each row.
  Semaphore& barrier_;
  Semaphore& exchange_;
};

// One core copies a row to the outputs, and starts each step. The others read, sort and write back their pairs.
class SortInPlace : SortedRows {
 public:
  SortInPlace(const Sort& sort, Program& own)
      : SortedRows(sort, own),
        values_(own.scratch(own.output().spec())),
        indices_(own.scratch(indices().spec())),
        workers_(std::min<int64_t>(width / 2, own.grid().cores() - 1)),
        coordinator_{own.grid().x - 1, own.grid().y - 1},
        go_(own.semaphore("go")),
        done_(own.semaphore("done")) {}

  void start() const {
    program.reader(coordinator_, &SortInPlace::coordinate, *this, buffers(coordinator_, "in", 2));
    for (int64_t worker = 0; worker < workers_; ++worker) {
      const LogicalCore core = nth_core(worker, program.grid(), CoreOrder::AlongRows);
      const TilePair in = buffers(core, "in", 2);
      const TilePair out = buffers(core, "out", 2);
      const SortNetwork network(program, core, buffers(core, "transposed", 2));
      program.reader(core, &SortInPlace::read_pairs, *this, in, worker);
      program.compute(core, &SortInPlace::sort, *this, network, in, out, worker);
      program.writer(core, &SortInPlace::write_pairs, *this, out, worker);
    }
  }

 private:
  [[nodiscard]] std::array<int64_t, 2> tiles_of(int64_t row, int64_t pair, int64_t distance) const {
    const int64_t left = row * width + pair / distance * 2 * distance + pair % distance;
    return {left, left + distance};
  }
  // To find the worker's next pair.
  [[nodiscard]] Cycles search(int64_t worker) const { return test * (width / ceil_div(width / 2 - worker, workers_)); }

  Kernel coordinate(DataMover& core, TilePair copied) const {
    for (int64_t row = 0; row < rows; ++row) {
      for (int64_t tile = row * width; tile < (row + 1) * width; ++tile) {
        co_await generate_indices(core, program, copied.indices, params.copies_index_rows);
        co_await write(core, indices_, tile, copied.indices, Cycles());
        co_await read(core, program.input(), tile, copied.values, Cycles());
        co_await write(core, values_, tile, copied.values, Cycles());
      }
      for (size_t step = 0; step < distances.size(); ++step) {
        co_await signal_all(core, go_, {{0, 0}, coordinator_});
        co_await core.noc_semaphore_wait(done_, width / 2);
      }
    }
  }

  Kernel read_pairs(DataMover& core, TilePair in, int64_t worker) const {
    for (int64_t row = 0; row < rows; ++row) {
      for (const int64_t distance : distances) {
        co_await core.noc_semaphore_wait(go_, 1);
        for (int64_t pair = worker; pair < width / 2; pair += workers_) {
          core.spend(search(worker));
          const std::array<int64_t, 2> tiles = tiles_of(row, pair, distance);
          for (const int64_t tile : tiles) co_await read(core, values_, tile, in.values, convert);
          for (const int64_t tile : tiles) co_await read(core, indices_, tile, in.indices, Cycles());
        }
      }
    }
  }

  Kernel sort(ComputeEngine& core, SortNetwork network, TilePair in, TilePair out, int64_t worker) const {
    for (int64_t row = 0; row < rows; ++row) {
      for (const int64_t distance : distances) {
        for (int64_t pair = worker; pair < width / 2; pair += workers_) {
          core.spend(search(worker));
          co_await core.cb_reserve_back(out.values, 2);
          co_await core.cb_reserve_back(out.indices, 2);
          co_await network.take(core, in, passes_at(distance), 2, /*transposing=*/false);
          core.cb_push_back(out.values, 2);
          core.cb_push_back(out.indices, 2);
        }
      }
    }
  }

  Kernel write_pairs(DataMover& core, TilePair out, int64_t worker) const {
    for (int64_t row = 0; row < rows; ++row) {
      for (size_t step = 0; step < distances.size(); ++step) {
        const bool is_last = step + 1 == distances.size();
        TensorPages& to_values = is_last ? program.output() : values_;
        TensorPages& to_indices = is_last ? indices() : indices_;
        for (int64_t pair = worker; pair < width / 2; pair += workers_) {
          core.spend(search(worker));
          const std::array<int64_t, 2> tiles = tiles_of(row, pair, distances[step]);
          for (const int64_t tile : tiles) co_await write(core, to_indices, tile, out.indices, Cycles());
          for (const int64_t tile : tiles) co_await write(core, to_values, tile, out.values, convert);
          co_await signal_one(core, done_, coordinator_);
        }
      }
    }
  }

  TensorPages& values_;  // The outputs before the last step, which the audit does not count.
  TensorPages& indices_;
  int64_t workers_;
  LogicalCore coordinator_;
  Semaphore& go_;
  Semaphore& done_;
};

}  // namespace

void build(const Sort& params, Program& program) {
  const TensorSpec& input = program.input().spec();
  const int64_t width = input.width_tiles();
  if (width < 2 || !std::has_single_bit(static_cast<uint64_t>(width)))
    throw Error("a sort needs rows whose length is a power of two, from 64");
  program.set_compute(compute_for_formats(program.op()));
  const bool converts = input.dtype == DataType::UInt16;
  const int64_t cores = program.grid().cores();
  const auto share_among = [&](int64_t count) { return std::clamp<int64_t>(width / count, 2, 128); };
  if (width <= (converts && !input.tiled() ? 32 : 64) || cores == 1) {
    program.make<SortInL1>(params, program, width).start();
  } else if (!converts && width <= cores * share_among(cores)) {
    const auto used = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(cores)));
    program.make<SortInL1>(params, program, std::max(share_among(used), width / used)).start();
  } else {
    program.make<SortInPlace>(params, program).start();
  }
}

}  // namespace tensim::kernels
