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
  const ComputeConfig& compute = program.compute_config();
  const bool accumulates = compute.packer_l1_acc && k_blocks > (problem.legacy && !problem.has_bias ? 2 : 1);
  return {
      .height = config.out_block_h,
      .width = config.out_block_w,
      .depth = config.in0_block_w,
      .k_blocks = k_blocks,
      .subblock = {config.out_subblock_h, config.out_subblock_w},
      .packer_accumulates = accumulates,
      .activation = activation_cost(activation, program),
      .packer_activates = !problem.legacy,
      .pack_setup = accumulates || compute.fp32_dest_acc ? program.board().compute.reconfigure : Cycles(),
      .hidden_init = std::max(program.board().compute.reconfigure - program.step("reload_init"), Cycles()),
      .pack_drain = program.step("pack_drain"),
  };
}

Cycles activation_cost(const std::optional<Activation>& activation, const Program& program) {
  if (!activation || activation->function == UnaryFunction::Relu) return {};
  return sfpu_cost(program.board(), activation->function, activation->approximate,
                   program.compute_config().fp32_dest_acc);
}

void add_partials(BlockCompute& compute, Program& program, LogicalCore core) {
  const DataType output = program.output().spec().dtype;
  const bool has_own_format = program.compute_config().fp32_dest_acc || compute.packer_accumulates;
  const DataType format = has_own_format ? program.intermediate_type() : output;
  const int64_t tiles = compute.height * compute.width;
  compute.partials = format == output ? &program.alias(core, "partials", tiles, format)
                                      : &program.buffer(core, "partials", tiles, format);
}

Cycles padding_cost(const MatmulProblem& problem, const Program& program) {
  const int64_t elements = problem.k_padding * kTileSide;
  if (!problem.legacy) return program.step("unrolled_store") * elements;
  return is_block_float(program.op().input(MatmulOperand::A).dtype) ? Cycles()
                                                                    : program.step("element_store") * elements;
}

Kernel read_in0_block(DataMover& core, TileMatrix matrix, Range rows, Range depth, Cycles padding) {
  if (padding > Cycles() && depth.end() == matrix.columns) {
    for (int64_t row = rows.first; row < rows.end(); ++row) {
      matrix.read(core, {row, 1}, depth);
      co_await core.noc_async_read_barrier();
      core.spend(padding);
    }
  } else {
    matrix.read(core, rows, depth);
  }
  co_await core.noc_async_read_barrier();
}

Kernel write_block(DataMover& core, const BlockCompute& compute, TileMatrix matrix, Range rows, Range columns,
                   Cycles skip) {
  const auto [height, width] = compute.subblock;
  for (int64_t row = rows.first; row < rows.end(); row += height) {
    for (int64_t column = columns.first; column < columns.end(); column += width) {
      co_await core.cb_wait_front(*compute.out, height * width);
      matrix.write(core, {row, height}, {column, width});
      co_await core.noc_async_write_barrier();
      core.cb_pop_front(*compute.out, height * width);
    }
    core.spend(skip);
  }
  core.spend(skip);
}

}  // namespace tensim::kernels
