// The entry points of a user's own kernels.
#pragma once

#include "kernels/common/program.h"

namespace tensim::kernels {

void build(const Custom& params, Program& program);
Description describe(const Custom& params, const OpSpec& op);

// Throws an Error for a size that is not positive, or is absurd.
void check_call(const KernelCall& call);

}  // namespace tensim::kernels
