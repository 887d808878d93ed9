// A repeat is a read with strides of 0.

#include "kernels/shape/repeat/op.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {

Values compute(const Repeat& params, const Evaluation& call) {
  const Values& x = call.input();
  const Shape& whole = call.output_shape();
  const Shape own = broadcast_strides(x.shape(), whole.size());
  Shape shape;
  Shape strides;
  for (int dim = 0; dim < std::ssize(whole); ++dim) {
    const int64_t once = x.dim(dim - static_cast<int>(whole.size()));
    shape.insert(shape.end(), {whole[dim] / once, once});
    strides.insert(strides.end(), {0, own[dim]});
    if (params.kernels != RepeatKernels::Interleaving) continue;
    std::swap(shape.back(), shape.end()[-2]);
    std::swap(strides.back(), strides.end()[-2]);
  }
  return read_strided(x, shape, strides);
}

}  // namespace tensim::kernels
