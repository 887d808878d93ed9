// Each part is written to its box of the result.

#include "kernels/shape/concat/op.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {

Values compute(const Concat& params, const Evaluation& call) {
  Values result(call.output_shape(), call.op.outputs[0].dtype);
  Shape corner(result.rank());
  for (const Values& part : call.inputs) {
    write_box(call.converted(part), result, corner);
    corner[params.dim] += part.dim(params.dim);
  }
  return result;
}

}  // namespace tensim::kernels
