// The matmul's program factories, one for each family of program configs.
#pragma once

#include "kernels/matmul/block_compute.h"
#include "kernels/matmul/problem.h"

namespace tensim::kernels {

void build_multicast_matmul(const Matmul& params, const MatmulConfig& config, Program& program);
void build_reuse_matmul(const Matmul& params, const MatmulConfig& config, Program& program);
void build_multi_core_matmul(const Matmul& params, Program& program);
void build_dram_sharded_matmul(const Matmul& params, const MatmulConfig& config, Program& program);

// Writes one output block, a subblock to a barrier.
Kernel write_block(DataMover& core, const BlockCompute& compute, TileMatrix matrix, Range rows, Range columns);

// The compute loop for a config, with its buffers still to be made.
BlockCompute block_compute(const Matmul& params, const MatmulConfig& config, const MatmulProblem& problem,
                           const Program& program);

}  // namespace tensim::kernels
