#include "kernels/core/passes.h"

namespace tensim::kernels {
namespace {

int64_t needed(Use use, int64_t done, int64_t count) {
  if (use == Use::Hold) return 1;
  return use == Use::Keep ? done + count : count;
}

void apply(ComputeEngine& core, const Pass& pass, int64_t tiles) {
  using sim::FpuOp;
  switch (pass.op) {
    case TileOp::Copy: core.copy_tiles(*pass.a, tiles); break;
    case TileOp::Transpose: core.transpose_tiles(*pass.a, tiles); break;
    case TileOp::Add: core.binary_tiles(FpuOp::Add, *pass.a, *pass.b, tiles); break;
    case TileOp::Multiply: core.binary_tiles(FpuOp::Multiply, *pass.a, *pass.b, tiles); break;
    case TileOp::AddBroadcast: core.binary_tiles(FpuOp::Add, *pass.a, *pass.b, tiles, true); break;
    case TileOp::MultiplyBroadcast: core.binary_tiles(FpuOp::Multiply, *pass.a, *pass.b, tiles, true); break;
  }
  // A copy with two operands brings both into Dst, for the SFPU to combine.
  if (pass.op == TileOp::Copy && pass.b != nullptr) core.copy_tiles(*pass.b, tiles);
  if (pass.sfpu > Cycles()) core.sfpu_tiles(pass.sfpu, tiles);
}

}  // namespace

Kernel run_pass(ComputeEngine& core, Pass pass, int64_t tiles, int64_t block) {
  for (int64_t done = 0; done < tiles; done += block) {
    const int64_t count = std::min(block, tiles - done);
    core.spend(pass.step);
    co_await core.cb_wait_front(*pass.a, needed(pass.a_use, done, count));
    if (pass.b != nullptr && pass.b != pass.a && (pass.b_use != Use::Hold || done == 0)) {
      co_await core.cb_wait_front(*pass.b, needed(pass.b_use, done, count));
    }
    core.tile_regs_acquire();
    apply(core, pass, count);
    if (pass.a_use == Use::Consume) core.cb_pop_front(*pass.a, count);
    if (pass.b_use == Use::Consume) core.cb_pop_front(*pass.b, count);
    co_await core.cb_reserve_back(*pass.out, count);
    core.pack_tiles(*pass.out, count);
    core.cb_push_back(*pass.out, count);
  }
}

Kernel run_reduction(ComputeEngine& core, Reduction reduction, int64_t tiles, int64_t block) {
  core.tile_regs_acquire();
  for (int64_t done = 0; done < tiles; done += block) {
    const int64_t count = std::min(block, tiles - done);
    co_await core.cb_wait_front(*reduction.in, needed(reduction.use, done, count));
    core.reduce_tiles(reduction.op, reduction.axis, *reduction.in, count);
    if (reduction.use == Use::Consume) core.cb_pop_front(*reduction.in, count);
  }
  if (reduction.sfpu > Cycles()) core.sfpu_tiles(reduction.sfpu, 1);
  co_await core.cb_reserve_back(*reduction.out, 1);
  core.pack_tiles(*reduction.out, 1);
  core.cb_push_back(*reduction.out, 1);
}

Kernel tilize_rows(ComputeEngine& core, LayoutPass pass) {
  for (int64_t row = 0; row < pass.rows; ++row) {
    co_await core.cb_wait_front(pass.in, pass.width);
    co_await core.cb_reserve_back(pass.out, pass.width);
    for (int64_t done = 0; done < pass.width; done += pass.dst_tiles) {
      const int64_t count = std::min(pass.dst_tiles, pass.width - done);
      core.tile_regs_acquire();
      core.tilize_tiles(pass.in, count);
      core.pack_tiles(pass.out, count);
    }
    core.cb_push_back(pass.out, pass.width);
    core.cb_pop_front(pass.in, pass.width);
  }
}

Kernel untilize_rows(ComputeEngine& core, LayoutPass pass) {
  const int64_t block = largest_divisor(pass.width, pass.dst_tiles);
  for (int64_t row = 0; row < pass.rows; ++row) {
    co_await core.cb_reserve_back(pass.out, pass.width);
    for (int64_t done = 0; done < pass.width; done += block) {
      co_await core.cb_wait_front(pass.in, block);
      core.tile_regs_acquire();
      core.copy_tiles(pass.in, block);
      core.cb_pop_front(pass.in, block);
      core.pack_untilize_tiles(pass.out, block);
    }
    core.cb_push_back(pass.out, pass.width);
  }
}

ComputeConfig compute_for_formats(const DeviceOp& op) {
  const auto is_wide = [](const TensorSpec& tensor) { return element_size(tensor.dtype) == Bytes(4); };
  return {.fp32_dest_acc = std::ranges::any_of(op.inputs, is_wide) || std::ranges::any_of(op.outputs, is_wide)};
}

}  // namespace tensim::kernels
