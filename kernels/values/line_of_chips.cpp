#include "kernels/values/line_of_chips.h"

#include "kernels/core/op_types.h"
#include "kernels/eltwise/binary/op.h"

namespace tensim::kernels {

Values LineOfChips::sum() const {
  const TensorSpec& spec = call.inputs[0];
  const Computation add{DeviceWork{{Binary{BinaryFunction::Add}, {spec, spec}, {spec}}}, {spec}};
  Values total = input()[0];
  for (int position = 1; position < size(); ++position)
    total = evaluate(add, std::array{total, input()[position]}, arithmetic)[0];
  return total;
}

std::vector<MeshValues> evaluate_collective(const DeviceWork& work, std::span<const MeshValues> inputs,
                                            Arithmetic arithmetic) {
  const ChipGroup& group = *group_of(work.call);
  std::vector results(work.call.outputs.size(), std::vector<Values>(group.mesh.chips()));
  for (int first = 0; first < group.mesh.chips(); ++first) {
    if (group.mesh.position(first, group.axis) != 0) continue;
    LineOfChips line{work.call, arithmetic, {}, std::vector<Line>(inputs.size())};
    for (int position = 0; position < group.chips(); ++position) {
      const int chip = line.chips.emplace_back(first + position * group.mesh.stride(group.axis));
      for (size_t place = 0; place < inputs.size(); ++place) line.inputs[place].push_back(inputs[place].on(chip));
    }
    const Line own = type_of(work.call).exchange(line);
    for (size_t index = 0; index < own.size(); ++index)
      results.at(index / line.size())[line.chips[index % line.size()]] = own[index];
  }
  return {results.begin(), results.end()};
}

}  // namespace tensim::kernels
