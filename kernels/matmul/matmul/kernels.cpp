// Finds the program factory for a matmul's config.

#include "kernels/core/program.h"
#include "kernels/matmul/matmul/op.h"
#include "kernels/matmul/matmul/variants.h"
#include "kernels/matmul/multicast_matmul.h"

namespace tensim::kernels {

void build(const Matmul& params, Program& program) {
  const MatmulConfig config =
      params.config ? *params.config : default_matmul_config(params, program.op(), program.board());
  if (config.variant == MatmulVariant::MultiCore) {
    build_multi_core_matmul(params, program);
    return;
  }
  if (params.gather_in0) {
    build_ring_matmul(params, config, program);
    return;
  }
  const MatmulProblem problem = matmul_problem(params, program.op());
  check_config(config, problem, program);
  if (config.variant == MatmulVariant::Reuse) {
    build_reuse_matmul(params, config, program);
  } else if (config.variant == MatmulVariant::DramSharded && problem.b_batched) {
    build_batched_dram_sharded_matmul(params, config, program);
  } else if (config.variant == MatmulVariant::DramSharded) {
    build_dram_sharded_matmul(params, config, program);
  } else {
    build_multicast_matmul(config, problem, params.activation, program);
  }
  program.set_l1_advice(l1_advice(config, program));
}

}  // namespace tensim::kernels
