// The entry points of the conversions between row-major and tiled tensors.
#pragma once

#include "kernels/common/expansion.h"
#include "kernels/common/program.h"

namespace tensim::kernels {

void build(const Tilize& params, Program& program);
Description describe(const Tilize& params, const OpSpec& op);

void build(const Untilize& params, Program& program);
Description describe(const Untilize& params, const OpSpec& op);

}  // namespace tensim::kernels
