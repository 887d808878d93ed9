// The permutes that break tiles or rows up into lines of at most 32 elements.
#pragma once

#include "kernels/core/program.h"
#include "kernels/shape/permute/axes.h"

namespace tensim::kernels {

void build_line_permute(Program& program, const PermutedAxes& axes);

// Row-major blocks of 32 x 32 in, and out.
Kernel transpose_blocks(ComputeEngine& core, const Program& program, CircularBuffer& in, CircularBuffer& tile,
                        CircularBuffer& out, int64_t count);

}  // namespace tensim::kernels
