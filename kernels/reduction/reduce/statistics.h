// The functions that are written as reductions and elementwise ops: losses, and some norms.
#pragma once

#include "kernels/core/signature.h"

namespace tensim::kernels {

std::vector<Signature> statistics_signatures();

}  // namespace tensim::kernels
