// The values of the ops that rearrange elements.
#include <algorithm>

#include "kernels/values/evaluation.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {

Values compute(const Permute& params, const Evaluation& call) { return permuted(call.input(0), params.order); }

// Begins that come from a tensor are moved back until the slice fits, as StableHLO's dynamic_slice does.
Values compute(const Slice& params, const Evaluation& call) {
  const Values& x = call.input(0);
  Shape strides = strides_of(x.shape());
  int64_t first = 0;
  for (int dim = 0; dim < x.rank(); ++dim) {
    const int64_t begin = call.inputs.size() > 1 ? call.input(1).integer(dim) : params.begins[dim];
    const int64_t last_begin = x.dim(dim) - 1 - (call.output_shape()[dim] - 1) * params.steps[dim];
    first += std::clamp<int64_t>(begin < 0 ? begin + x.dim(dim) : begin, 0, last_begin) * strides[dim];
    strides[dim] *= params.steps[dim];
  }
  return read_strided(x, call.output_shape(), strides, first);
}

Values compute(const Concat& params, const Evaluation& call) {
  Values result(call.output_shape(), call.op.outputs[0].dtype);
  Shape corner(result.rank());
  for (size_t part = 0; part < call.inputs.size(); ++part) {
    write_box(call.converted(part), result, corner);
    corner[params.dim] += call.input(part).dim(params.dim);
  }
  return result;
}

Values compute(const Repeat& /*params*/, const Evaluation& call) {
  const Values& x = call.input(0);
  const Shape& whole = call.output_shape();
  const Shape own = broadcast_strides(x.shape(), whole.size());
  Shape shape;
  Shape strides;
  for (int dim = 0; dim < std::ssize(whole); ++dim) {
    const int64_t once = x.dim(dim - static_cast<int>(whole.size()));
    shape.insert(shape.end(), {whole[dim] / once, once});
    strides.insert(strides.end(), {0, own[dim]});
  }
  return read_strided(x, shape, strides);
}

Values compute(const Pad& params, const Evaluation& call) {
  Values result = filled(call.output_shape(), call.input(0).dtype(), params.value);
  write_box(call.input(0), result, params.before);
  return result;
}

}  // namespace tensim::kernels
