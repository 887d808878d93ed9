// The 2D and 1D matmuls. Cores that share rows of the output share in0 by multicast, and those that share columns in1.
#pragma once

#include "kernels/matmul/program_parts.h"

namespace tensim::kernels {

// The config has passed check_config, and is Multicast2d, MulticastIn0 or MulticastIn1.
void build_multicast_matmul(const MatmulConfig& config, MatmulProblem problem,
                            const std::optional<Activation>& activation, Program& program);

}  // namespace tensim::kernels
