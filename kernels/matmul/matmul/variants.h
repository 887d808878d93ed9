// The program factories that only this op has. The multicast ones are the family's.
#pragma once

#include "kernels/matmul/matmul/op.h"
#include "kernels/matmul/program_parts.h"

namespace tensim::kernels {

void build_reuse_matmul(const Matmul& params, const MatmulConfig& config, Program& program);
void build_multi_core_matmul(const Matmul& params, Program& program);
void build_dram_sharded_matmul(const Matmul& params, const MatmulConfig& config, Program& program);

}  // namespace tensim::kernels
