// Each chip's queries attend to the keys and values of all.

#include "kernels/collectives/ring_attention/op.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/line_of_chips.h"

namespace tensim::kernels {

Line exchange(const RingAttention& params, const LineOfChips& line) {
  const Values keys = joined(line.input(RingAttention::Key), 2);
  const Values values = joined(line.input(RingAttention::Value), 2);
  const TensorSpec& output = line.call.outputs[0];
  return line.each([&](int position) {
    const std::array operands = {line.input(RingAttention::Query)[position], keys, values};
    return convert(attend_from(position * output.dim(2), params.attention, {line.call, operands, line.arithmetic}),
                   output.dtype, line.arithmetic.exact ? Rounding::None : Rounding::Packer);
  });
}

}  // namespace tensim::kernels
