// Scans on the SFPU: of whole tiles along an outer dimension, or within tiles.

#include "kernels/core/expansion.h"
#include "kernels/core/passes.h"
#include "kernels/reduction/cum_sum/op.h"
#include "kernels/reduction/scan.h"

namespace tensim::kernels {
namespace {

// The running result, and with it any error that is carried, goes back to L1 after every tile.
Kernel scan_whole_tiles(ComputeEngine& core, ScanShare share, CircularBuffer& carried, Cycles fill, Cycles combine) {
  const int64_t tiles = carried.pages();
  for (int64_t line = 0; line < share.lines; ++line) {
    core.tile_regs_acquire();
    core.sfpu_tiles(fill, tiles);
    for (int64_t tile = 0; tile < share.length; ++tile) {
      co_await core.cb_reserve_back(carried, tiles);
      core.pack_tiles(carried, tiles);
      core.cb_push_back(carried, tiles);
      co_await core.cb_wait_front(carried, tiles);
      co_await core.cb_wait_front(share.in, 1);
      core.tile_regs_acquire();
      core.reconfigure();
      core.copy_tiles(share.in, 1);
      core.reconfigure();
      core.copy_tiles(carried, tiles);
      core.sfpu_tiles(combine, 1);
      core.cb_pop_front(carried, tiles);
      core.cb_pop_front(share.in, 1);
      co_await core.cb_reserve_back(share.out, 1);
      core.pack_tiles(share.out, 1);
      core.cb_push_back(share.out, 1);
    }
  }
}

// The SFPU sums down columns, and keeps the last row in its registers. Along the width it needs two transposes.
Kernel scan_within_tiles(ComputeEngine& core, ScanShare share, bool along_width, Cycles scan) {
  for (int64_t tile = 0; tile < share.lines * share.length; ++tile) {
    co_await core.cb_wait_front(share.in, 1);
    core.tile_regs_acquire();
    core.reconfigure();
    along_width ? core.transpose_tiles(share.in, 1) : core.copy_tiles(share.in, 1);
    core.sfpu_tiles(scan, 1);
    if (along_width) core.transpose_tiles(share.in, 1);
    core.cb_pop_front(share.in, 1);
    co_await core.cb_reserve_back(share.out, 1);
    core.pack_tiles(share.out, 1);
    core.cb_push_back(share.out, 1);
  }
}

}  // namespace

void build(const CumSum& params, Program& program) {
  program.set_compute({.fp32_dest_acc = true});
  const TensorSpec& input = program.input().spec();
  check_dim(input, params.dim);
  const sim::Board& board = program.board();
  const int dim = params.dim - static_cast<int>(input.shape.size());
  // A compensated step has three times the loads, stores and additions of a plain one.
  const Cycles combine =
      sfpu_cost(board, params.product ? "binary_multiply" : "binary_add") * (params.compensated ? 3 : 1);
  for (const ScanShare& share : stream_lines(program, {dim})) {
    if (dim >= -2) {
      program.compute(share.core, scan_within_tiles, share, dim == -1,
                      program.step("sfpu_init") + sfpu_cost(board, "cumsum"));
    } else {
      CircularBuffer& carried = program.buffer(share.core, "carried", params.compensated ? 2 : 1, DataType::Float32);
      program.compute(share.core, scan_whole_tiles, share, carried, sfpu_cost(board, "fill"), combine);
    }
  }
}

}  // namespace tensim::kernels
