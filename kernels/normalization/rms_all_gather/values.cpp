// The two halves of a norm, with a gather between them.

#include "kernels/core/expansion.h"
#include "kernels/normalization/layer_norm/op.h"
#include "kernels/normalization/rms_all_gather/op.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/line_of_chips.h"

namespace tensim::kernels {

Line exchange(const RmsAllGather& params, const LineOfChips& line) {
  const auto operands_of = [&](int position) {
    std::vector<Values> operands;
    operands.reserve(line.inputs.size());
    for (const Line& input : line.inputs) operands.push_back(input[position]);
    return operands;
  };
  Call before(line.call, LayerNorm{.rms = true, .stage = NormStage::BeforeGather});
  before.outputs[0].dtype = DataType::Float32;
  before.outputs[0].shape.back() = kTileSide;
  const Line sums =
      line.each([&](int position) { return compute_call(before, operands_of(position), line.arithmetic); });
  const Values gathered = joined(sums, sums[0].rank() - 1);

  const Call& call = line.call;
  Call after(call, LayerNorm{true, params.epsilon, NormStage::AfterGather});
  after.set_inputs({call.inputs[0],
                    call.has(RmsAllGather::Residual) ? std::optional(call.input(RmsAllGather::Residual)) : std::nullopt,
                    call.input(RmsAllGather::Weight), std::nullopt, with_shape(before.outputs[0], gathered.shape())});
  return line.each([&](int position) {
    std::vector<Values> operands = operands_of(position);
    operands.push_back(gathered);
    return evaluate({DeviceWork{after}, after.outputs}, operands, line.arithmetic)[0];
  });
}

}  // namespace tensim::kernels
