// What a collective's `exchange` is given: the tensors of one line of chips. It returns one for each of them,
// and then the same for any further output.
#pragma once

#include "kernels/values/mesh_values.h"

namespace tensim::kernels {

using Line = std::vector<Values>;

struct LineOfChips {
  const Call& call;
  Arithmetic arithmetic;
  std::vector<int> chips;
  std::vector<Line> inputs;

  [[nodiscard]] int size() const { return static_cast<int>(chips.size()); }
  [[nodiscard]] const Line& input() const { return inputs[0]; }
  [[nodiscard]] const Line& input(NamesOperand auto name) const {
    return inputs[call.needed_place(static_cast<int>(name))];
  }

  template <typename Function>
  [[nodiscard]] Line each(Function of_position) const {
    Line line;
    for (int position = 0; position < size(); ++position) line.push_back(of_position(position));
    return line;
  }

  // Each partial sum is packed in the tensor's format before it travels on.
  [[nodiscard]] Values sum() const;
};

}  // namespace tensim::kernels
