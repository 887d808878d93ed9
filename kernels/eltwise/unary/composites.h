// The functions of one tensor that TTNN makes of several others.
#pragma once

#include "kernels/eltwise/binding.h"
#include "kernels/eltwise/unary/op.h"

namespace tensim::kernels {

std::vector<Signature> unary_composites();

// For the functions of other ops that come down to a unary one.
TensorRef run_unary(Unary params, const TensorRef& input, const Destination& to, Script& script);

}  // namespace tensim::kernels
