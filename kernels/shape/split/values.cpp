// Each part is a strided read.

#include "kernels/shape/split/op.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {

std::vector<Values> compute(const Split& /*params*/, const Evaluation& call) {
  std::vector<Values> parts;
  parts.reserve(call.op.outputs.size());
  for (const TensorSpec& part : call.op.outputs)
    parts.push_back(
        read_strided(call.input(), part.shape, strides_of(call.input().shape()), std::ssize(parts) * part.dim(-1)));
  return parts;
}

}  // namespace tensim::kernels
