#include "kernels/matmul/program_parts.h"

namespace tensim::kernels {

void check_config(const MatmulConfig& config, const MatmulProblem& problem, const Program& program) {
  const auto divides = [](const char* part_name, int64_t part, const char* whole_name, int64_t whole) {
    if (part < 1 || whole < 1 || whole % part != 0) {
      throw Error("{}={} does not divide {}={}", part_name, part, whole_name, whole);
    }
  };
  divides("in0_block_w", config.in0_block_w, "K in tiles", problem.k);
  if (config.variant == MatmulVariant::DramSharded) return;
  // A core may have padding to work on, as in a shard, but no more than L1 could hold.
  constexpr int64_t kMostPadding = 4096;
  if (config.per_core_m > problem.batches * problem.m + kMostPadding || config.per_core_n > problem.n + kMostPadding) {
    throw Error("per_core_M={} and per_core_N={} reach far past the output, which has {}x{} tiles", config.per_core_m,
                config.per_core_n, problem.batches * problem.m, problem.n);
  }
  divides("out_block_h", config.out_block_h, "per_core_M", config.per_core_m);
  divides("out_block_w", config.out_block_w, "per_core_N", config.per_core_n);
  divides("out_subblock_h", config.out_subblock_h, "out_block_h", config.out_block_h);
  divides("out_subblock_w", config.out_subblock_w, "out_block_w", config.out_block_w);
  if (config.out_subblock_h * config.out_subblock_w > program.dst_tiles()) {
    throw Error("a subblock of {}x{} tiles does not fit Dst, which holds {}", config.out_subblock_h,
                config.out_subblock_w, program.dst_tiles());
  }
  if (config.grid.x < 1 || config.grid.y < 1) throw Error("the program config has no grid");
}

// Each step down in in0_block_w frees both operands' double buffers by that much.
std::string l1_advice(const MatmulConfig& config, const Program& program) {
  const DeviceOp& op = program.op();
  const Bytes per_depth = tile_size(op.input(MatmulOperand::A).dtype) * (2 * config.out_block_h) +
                          tile_size(op.input(MatmulOperand::B).dtype) * (2 * config.out_block_w);
  const Bytes excess = std::max(program.l1_used() - program.board().l1_free(), Bytes());
  const int64_t most = config.in0_block_w - ceil_div(excess.count, per_depth.count);
  if (most < 1 || config.variant == MatmulVariant::DramSharded) return "Use a smaller in0_block_w or output block.";
  return fmt::format("in0_block_w={} would fit.", largest_divisor(config.in0_block_w, most));
}

BlockCompute block_compute(const MatmulConfig& config, const MatmulProblem& problem,
                           const std::optional<Activation>& activation, const Program& program) {
  const int64_t k_blocks = problem.k / config.in0_block_w;
  return {
      .height = config.out_block_h,
      .width = config.out_block_w,
      .depth = config.in0_block_w,
      .k_blocks = k_blocks,
      .subblock = {config.out_subblock_h, config.out_subblock_w},
      .packer_accumulates = program.compute_config().packer_l1_acc && k_blocks > (problem.has_bias ? 1 : 2),
      .activation = fused_activation_cost(program.board(), activation),
  };
}

Kernel write_block(DataMover& core, const BlockCompute& compute, TileMatrix matrix, Range rows, Range columns) {
  const auto [height, width] = compute.subblock;
  for (int64_t row = rows.first; row < rows.end(); row += height) {
    for (int64_t column = columns.first; column < columns.end(); column += width) {
      co_await core.cb_wait_front(*compute.out, height * width);
      matrix.write(core, {row, height}, {column, width});
      co_await core.noc_async_write_barrier();
      core.cb_pop_front(*compute.out, height * width);
    }
  }
}

}  // namespace tensim::kernels
