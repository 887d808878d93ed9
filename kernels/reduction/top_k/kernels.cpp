// Each core sorts whole rows of tiles.

#include <bit>

#include "kernels/core/streams.h"
#include "kernels/reduction/top_k/op.h"

namespace tensim::kernels {
namespace {

// A bitonic sort on the SFPU, of two tiles of values and two of indices at a step.
Kernel sort_rows(ComputeEngine& core, CircularBuffer& in, CircularBuffer& out, int64_t rows, int64_t width,
                 int64_t kept, Cycles step) {
  const auto merges = static_cast<int64_t>(std::bit_width(static_cast<uint64_t>(kept)));
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t tile = 0; tile < width; ++tile) {
      co_await core.cb_wait_front(in, 1);
      for (int64_t merge = 0; merge < ceil_div(merges * (merges + 1), 2); ++merge) {
        core.tile_regs_acquire();
        core.transpose_tiles(in, 4);
        core.sfpu_tiles(step, 1);
        core.pack_tiles(out, 4);
      }
      core.cb_pop_front(in, 1);
    }
    co_await core.cb_reserve_back(out, kept);
    core.cb_push_back(out, kept);
  }
}

Kernel write_values_and_indices(DataMover& core, Program& program, CircularBuffer& out, Range tiles) {
  for (int64_t tile = tiles.first; tile < tiles.end(); ++tile) {
    co_await core.cb_wait_front(out, 1);
    for (size_t i = 0; i < program.op().outputs.size(); ++i) program.output(i).write(core, tile);
    co_await core.noc_async_write_barrier();
    core.cb_pop_front(out, 1);
  }
}

}  // namespace

void build(const TopK& /*params*/, Program& program) {
  const TensorSpec& input = program.input().spec();
  if (!input.tiled()) throw Error("top-k needs a tiled input");
  const int64_t width = input.width_tiles();
  const int64_t kept = program.output().spec().width_tiles();
  for (const auto& [core, rows] : split_work(input.rows() / kTileSide, program.grid())) {
    CircularBuffer& in = program.buffer(core, "in", 4, input.dtype);
    // A sort too wide for L1 keeps its tiles in DRAM, which is not modelled.
    CircularBuffer& out = program.alias(core, "sorted", kept, program.output().spec().dtype);
    program.reader(core, read_pages, Stream{program.input(), {rows.first * width, rows.count * width}, in});
    program.compute(core, sort_rows, in, out, rows.count, width, kept, sfpu_cost(program.board(), "sort_step"));
    program.writer(core, write_values_and_indices, program, out, Range{rows.first * kept, rows.count * kept});
  }
}

}  // namespace tensim::kernels
