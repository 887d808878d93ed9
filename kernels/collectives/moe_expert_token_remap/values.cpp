// Each chip's scores, and then each chip's mask.

#include "kernels/collectives/moe_expert_token_remap/op.h"
#include "kernels/values/line_of_chips.h"

namespace tensim::kernels {

Line exchange(const MoeExpertTokenRemap& /*params*/, const LineOfChips& line) {
  const std::vector<TensorSpec>& outputs = line.call.outputs;
  const int64_t local_experts = outputs[0].dim(-1);
  const int64_t run = outputs[0].rows() / outputs[1].rows();
  Line masks;
  Line results = line.each([&](int position) {
    const Values& scores = line.input()[position];
    const Values& indices = line.input(MoeExpertTokenRemap::Metadata)[position];
    const std::vector<int64_t> experts =
        experts_on(line.input(MoeExpertTokenRemap::Mapping)[position], line.chips[position], local_experts);
    Values own = filled(outputs[0].shape, outputs[0].dtype, 0);
    Values& mask = masks.emplace_back(filled(outputs[1].shape, outputs[1].dtype, 0));
    for (int64_t place = 0; place < indices.size(); ++place) {
      const auto found = std::ranges::find(experts, indices.integer(place));
      if (found == experts.end()) continue;
      const int64_t token = place / indices.dim(-1);
      const int64_t local = found - experts.begin();
      own.set_number(token * local_experts + local, scores.number(token * scores.dim(-1) + *found));
      mask.set_number(token / run * local_experts + local, 1);
    }
    return own;
  });
  results.insert(results.end(), masks.begin(), masks.end());
  return results;
}

}  // namespace tensim::kernels
