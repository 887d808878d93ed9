// A slice is a strided read.

#include <algorithm>

#include "kernels/shape/slice/op.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {

// Begins that come from a tensor are moved back until the slice fits, as StableHLO's dynamic_slice does.
Values compute(const Slice& params, const Evaluation& call) {
  const Values& x = call.input();
  Shape strides = strides_of(x.shape());
  int64_t first = 0;
  for (int dim = 0; dim < x.rank(); ++dim) {
    const int64_t begin = call.op.has(Slice::Begins) ? call.input(Slice::Begins).integer(dim) : params.begins[dim];
    const int64_t last_begin = x.dim(dim) - 1 - (call.output_shape()[dim] - 1) * params.steps[dim];
    first += std::clamp<int64_t>(begin < 0 ? begin + x.dim(dim) : begin, 0, last_begin) * strides[dim];
    strides[dim] *= params.steps[dim];
  }
  return read_strided(x, call.output_shape(), strides, first);
}

}  // namespace tensim::kernels
