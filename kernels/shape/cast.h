// For the ops that move a block format's elements as bfloat16.
#pragma once

#include "kernels/core/expansion.h"
#include "kernels/eltwise/unary/op.h"

namespace tensim::kernels {

inline TensorSpec with_dtype(TensorSpec tensor, DataType dtype) {
  tensor.dtype = dtype;
  return tensor;
}

// It launches nothing if the tensor has that format.
inline TensorSpec cast_to(Expansion& expansion, const TensorSpec& tensor, DataType dtype) {
  if (tensor.dtype == dtype) return tensor;
  return expansion.invoke(Unary{{{UnaryFunction::Typecast}}}, {tensor}, with_dtype(tensor, dtype));
}

}  // namespace tensim::kernels
