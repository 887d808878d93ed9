// Joins tiles side by side whose widths are not whole tiles, in one launch.
#pragma once

#include "kernels/core/program.h"
#include "kernels/shape/concat/op.h"

namespace tensim::kernels {

bool joins_ragged_tiles(const Concat& params, const OpTensors& op);
// Its buffers hold three rows of tiles of the parts, and three of the output.
Bytes ragged_buffers(const OpTensors& op);
void build_ragged(Program& program);

}  // namespace tensim::kernels
