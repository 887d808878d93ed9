// A patch's pixels follow one another, row by row.

#include "kernels/conv/fold/op.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {

Values compute(const Fold& params, const Evaluation& call) {
  const Values& image = call.input();
  const Shape patches = {image.dim(0) * image.dim(1) / params.stride_h, params.stride_h, image.dim(2) / params.stride_w,
                         params.stride_w * image.dim(3)};
  return move_dim(image.reshaped(patches), 1, 2);
}

}  // namespace tensim::kernels
