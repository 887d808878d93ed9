// What the programs that follow a matmul config share: its checks, its compute loop and its writer.
#pragma once

#include "kernels/matmul/block_compute.h"
#include "kernels/matmul/config.h"
#include "kernels/matmul/problem.h"

namespace tensim::kernels {

// Throws an Error if the config's sizes do not fit the problem, each other or Dst.
void check_config(const MatmulConfig& config, const MatmulProblem& problem, const Program& program);

// What to change if the program's buffers do not fit L1.
std::string l1_advice(const MatmulConfig& config, const Program& program);

// The compute loop for a config, with its buffers still to be made.
BlockCompute block_compute(const MatmulConfig& config, const MatmulProblem& problem,
                           const std::optional<Activation>& activation, const Program& program);

// Writes one output block, a subblock to a barrier.
Kernel write_block(DataMover& core, const BlockCompute& compute, TileMatrix matrix, Range rows, Range columns);

}  // namespace tensim::kernels
