// Each plane is scaled and shifted by its channel's numbers.

#include <cmath>

#include "kernels/normalization/batch_norm/op.h"
#include "kernels/normalization/row_values.h"
#include "kernels/values/evaluation.h"

namespace tensim::kernels {

Values compute(const BatchNorm& params, const Evaluation& call) {
  Values planes = own_floats(call.input());
  change_rows(planes, planes.dim(2) * planes.dim(3), [&](int64_t index, std::span<float> plane) {
    const auto at_channel = [&](BatchNorm::OperandName name, double usual = 0) {
      return call.op.has(name) ? call.input(name).number(index % planes.dim(1)) : usual;
    };
    const auto mean = static_cast<float>(at_channel(BatchNorm::Mean));
    const auto scale = static_cast<float>(at_channel(BatchNorm::Weight, 1) /
                                          std::sqrt(at_channel(BatchNorm::Variance) + params.epsilon));
    const auto shift = static_cast<float>(at_channel(BatchNorm::Bias));
    for (float& value : plane) value = (value - mean) * scale + shift;
  });
  return planes;
}

}  // namespace tensim::kernels
