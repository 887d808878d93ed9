// Each chip gets the tokens that chose one of its experts. The other rows, which a device leaves unwritten, are zeros.

#include "kernels/collectives/all_to_all_dispatch/op.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/line_of_chips.h"

namespace tensim::kernels {

Line exchange(const AllToAllDispatch& params, const LineOfChips& line) {
  const auto gathered = [&](AllToAllDispatch::OperandName operand, size_t output) {
    return joined(line.input(operand), 0).reshaped(line.call.outputs[output].shape);
  };
  const Values tokens = gathered(AllToAllDispatch::Input, 0);
  const Values indices = gathered(AllToAllDispatch::Indices, 1);
  const int64_t width = tokens.dim(-1);
  Line results = line.each([&](int position) {
    const Values& mapping = line.input(AllToAllDispatch::Mapping)[position];
    Values own = filled(tokens.shape(), tokens.dtype(), 0);
    for (int64_t place = 0; place < indices.size(); ++place) {
      const int64_t first = place / params.routing.choices * width;
      if (holds_expert(mapping, line.chips[position], index_at(indices, place, experts_in(mapping.shape()))))
        std::copy_n(tokens.words() + first, width, own.words() + first);
    }
    return own;
  });
  results.insert(results.end(), line.size(), indices);
  if (line.call.has(AllToAllDispatch::Scores))
    results.insert(results.end(), line.size(), gathered(AllToAllDispatch::Scores, 2));
  return results;
}

}  // namespace tensim::kernels
