// A row whose expert is on another line keeps what the output had, or zeros.

#include "base/error.h"
#include "kernels/collectives/all_to_all_combine/op.h"
#include "kernels/values/line_of_chips.h"

namespace tensim::kernels {

Line exchange(const AllToAllCombine& params, const LineOfChips& line) {
  if (params.rows == ExpertRows::Packed) throw Error("its values are not modelled, so only timing is possible");
  const TensorSpec& output = line.call.outputs[0];
  Line results = line.each([&](int position) {
    return line.call.has(AllToAllCombine::Output) ? line.input(AllToAllCombine::Output)[position].copy()
                                                  : filled(output.shape, output.dtype, 0);
  });
  const int64_t width = output.dim(-1);
  const int64_t choices = params.routing.choices;
  const int64_t tokens_each = output.rows() / choices;
  const int64_t tokens = tokens_each * line.size();
  const bool is_summed = params.rows == ExpertRows::OneSum;
  for (int position = 0; position < line.size(); ++position) {
    const Values& mapping = line.input(AllToAllCombine::Mapping)[position];
    const Values& indices = line.input(AllToAllCombine::Metadata)[position];
    const std::vector<int64_t> experts =
        experts_on(mapping, line.chips[position], experts_on_each(mapping.shape(), params.group.mesh));
    for (int64_t token = 0; token < tokens; ++token) {
      for (int64_t local = 0; local < std::ssize(experts); ++local) {
        int64_t choice = 0;
        while (choice < choices && indices.integer(token * choices + choice) != experts[local]) ++choice;
        if (choice == choices) continue;
        std::copy_n(line.input()[position].words() + ((is_summed ? 0 : local * tokens) + token) * width, width,
                    results[token / tokens_each].words() + (choice * tokens_each + token % tokens_each) * width);
        if (is_summed) break;
      }
    }
  }
  return results;
}

}  // namespace tensim::kernels
