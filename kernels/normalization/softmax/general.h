// Softmax along any dimension.
#pragma once

#include "kernels/core/program.h"
#include "kernels/normalization/softmax/op.h"

namespace tensim::kernels {

void build_general_softmax(const Softmax& params, Program& program);

}  // namespace tensim::kernels
