// The elements stay as they are, less any beyond the shape of the output.

#include "kernels/layout/untilize/op.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {

Values compute(const Untilize& /*params*/, const Evaluation& call) {
  const Values& x = call.input();
  return x.size() == volume(call.output_shape()) ? x : read_strided(x, call.output_shape(), strides_of(x.shape()));
}

}  // namespace tensim::kernels
