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

// For one tile of an op's result. The packer does a ReLU for nothing.
Cycles activation_cost(const std::optional<Activation>& activation, const Program& program);

// Makes the buffer of partial sums. It shares the output's storage only if their formats match, even if it is unused.
void add_partials(BlockCompute& compute, Program& program, LogicalCore core);

// To clear what lies beyond K in one tile of in0. Zero if nothing does.
Cycles padding_cost(const MatmulProblem& problem, const Program& program);

// Reads a block of in0, and waits for it. In the last block of K, each row is waited for and cleared before the next.
Kernel read_in0_block(DataMover& core, TileMatrix matrix, Range rows, Range depth, Cycles padding);

// Writes one output block, a subblock to a barrier. `skip` is spent after each row of subblocks and after the block.
Kernel write_block(DataMover& core, const BlockCompute& compute, TileMatrix matrix, Range rows, Range columns,
                   Cycles skip = {});

// The writers of the multicast matmuls wait for the tiles beyond the output's edge and pop them, even if there are
// none.
inline Cycles skip_cost(const Program& program) { return program.board().risc.buffer_call * 2; }

}  // namespace tensim::kernels
