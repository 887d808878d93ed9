// The functions of two tensors that have parameters of their own, or that TTNN makes of several others.
#pragma once

#include "kernels/eltwise/binary/op.h"
#include "kernels/eltwise/binding.h"

namespace tensim::kernels {

std::vector<Signature> binary_composites();
// ttnn.quantize, dequantize and requantize.
std::vector<Signature> quantizing_functions();

// `b` is null if the params have a scalar.
TensorRef run_binary(Binary params, const TensorRef& a, const TensorRef& b, const Destination& to, Script& script);

}  // namespace tensim::kernels
