// A matmul's configs as arguments: as a script gives them, and as generated code spells them.
#pragma once

#include "kernels/core/script.h"
#include "kernels/matmul/config.h"

namespace tensim::kernels {

// Throws an Error for anything but one of TTNN's matmul configs, with positive sizes. Its activation is not read.
MatmulConfig matmul_config_of(const Given& given);
// Python has no class for MultiCore, and that of Reuse has no activation.
Record matmul_config_record(const MatmulConfig& config, const std::optional<Activation>& fused);

// What TTNN takes for a matmul without a compute config. A tuned one has a program config or a core grid.
ComputeConfig usual_matmul_compute(const TensorSpec& a, const TensorSpec& b, DataType output, bool is_tuned,
                                   const sim::Board& board);

// A sharded output's memory, in which each core keeps what it computes, whatever shards were asked for.
MemoryConfig with_config_shards(const TensorSpec& output, const MatmulConfig& config, const sim::Board& board);

}  // namespace tensim::kernels
