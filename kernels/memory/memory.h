// The entry points of the ops that put a tensor somewhere else.
#pragma once

#include "kernels/common/expansion.h"
#include "kernels/common/program.h"

namespace tensim::kernels {

void build(const ToMemory& params, Program& program);
Description describe(const ToMemory& params, const OpSpec& op);

void build(const Move& params, Program& program);
Description describe(const Move& params, const OpSpec& op);

}  // namespace tensim::kernels
