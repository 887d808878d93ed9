// The program factories that only this op has. The multicast ones are the family's.
#pragma once

#include "kernels/matmul/matmul/op.h"
#include "kernels/matmul/program_parts.h"

namespace tensim::kernels {

inline MatmulProblem matmul_problem(const Matmul& params, const OpTensors& op) {
  MatmulProblem problem(op, params.transpose_a, params.transpose_b);
  problem.legacy = params.legacy;
  return problem;
}

void build_reuse_matmul(const Matmul& params, const MatmulConfig& config, Program& program);
void build_multi_core_matmul(const Matmul& params, Program& program);
void build_dram_sharded_matmul(const Matmul& params, const MatmulConfig& config, Program& program);
void build_batched_dram_sharded_matmul(const Matmul& params, const MatmulConfig& config, Program& program);
void build_ring_matmul(const Matmul& params, const MatmulConfig& config, Program& program);

}  // namespace tensim::kernels
