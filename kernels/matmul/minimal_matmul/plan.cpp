// What minimal_matmul takes, and its one launch.

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/core/shardings.h"
#include "kernels/matmul/minimal_matmul/op.h"
#include "kernels/matmul/problem.h"
#include "kernels/matmul/subblock.h"

namespace tensim::kernels {

Refusal refusal(const MinimalMatmul& params, const Call& call) {
  if (!std::ranges::all_of(call.inputs, &TensorSpec::tiled)) return "its tensors must be tiled";
  if (call.input(MinimalMatmul::B).batches() > 1) return "the weights must be one matrix";
  const bool divides = params.block_m % params.subblock_h == 0 && params.block_n % params.subblock_w == 0;
  return divides ? nullptr : "a subblock must divide the block";
}

void expand(const MinimalMatmul& params, Expansion& expansion) { expansion.launch(params); }

double least_ns(const MinimalMatmul& params, const DeviceOp& op, const sim::Board& board) {
  const MatmulProblem problem = MatmulProblem(op, false, false).with_fused_batch();
  const GridSize grid = params.grid.value_or(board.grid);
  const bool is_wide = problem.m <= problem.n;
  const int64_t products =
      ceil_div(problem.m, is_wide ? grid.y : grid.x) * ceil_div(problem.n, is_wide ? grid.x : grid.y) * problem.k;
  return std::max(least_dram_ns(op.inputs, op.outputs, board),
                  board.to_ns(least_product_cycles(op.compute, board) * products));
}

Description describe(const MinimalMatmul& /*params*/, const DeviceOp& /*op*/) {
  return {"MinimalMatmul",
          "",
          CheckedOn::Both,
          {"compute", "compute_metal2", "dm_in0_sender", "dm_in0_sender_metal2", "dm_in1_sender_out",
           "dm_in1_sender_out_metal2"}};
}

std::string approximation(const MinimalMatmul& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
