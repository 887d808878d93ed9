// The values of the collectives. Each takes the tensors of one line of chips, and gives theirs.
#include "base/error.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/mesh_values.h"

namespace tensim::kernels {
namespace {

using Line = std::vector<Values>;

struct Exchange {
  const DeviceWork& work;
  Arithmetic arithmetic;
  std::vector<int> chips;
  std::vector<Line> inputs;

  [[nodiscard]] int size() const { return static_cast<int>(chips.size()); }

  template <typename Function>
  [[nodiscard]] Line each(Function of_position) const {
    Line line;
    for (int position = 0; position < size(); ++position) line.push_back(of_position(position));
    return line;
  }

  // Each partial sum is packed in the tensor's format before it travels on.
  [[nodiscard]] Values sum() const {
    const TensorSpec& spec = work.call.inputs[0];
    const Computation add{DeviceWork{{Binary{BinaryFunction::Add}, {spec, spec}, {spec}}}, {spec}};
    Values total = inputs[0][0];
    for (int position = 1; position < size(); ++position)
      total = evaluate(add, std::array{total, inputs[0][position]}, arithmetic)[0];
    return total;
  }
};

Line exchange(const AllGather& params, const Exchange& line) {
  return Line(line.size(), joined(line.inputs[0], params.dim));
}

Line exchange(const AllReduce& /*params*/, const Exchange& line) { return Line(line.size(), line.sum()); }

Line exchange(const ReduceScatter& params, const Exchange& line) {
  const Values total = line.sum();
  return line.each([&](int position) { return part_of(total, params.dim, position, line.size()); });
}

Line exchange(const MeshPartition& params, const Exchange& line) {
  return line.each([&](int position) { return part_of(line.inputs[0][position], params.dim, position, line.size()); });
}

Line exchange(const AllToAll& params, const Exchange& line) {
  return line.each([&](int to) {
    return joined(line.each([&](int from) { return part_of(line.inputs[0][from], params.split_dim, to, line.size()); }),
                  params.concat_dim);
  });
}

Line exchange(const PointToPoint& params, const Exchange& line) {
  const Values& first = line.inputs[0][0];
  Line results = line.inputs.size() > 1 ? line.inputs[1] : Line(line.size(), filled(first.shape(), first.dtype(), 0));
  const auto along = [&](int chip) { return params.group.mesh.position(chip, params.group.axis); };
  for (size_t pair = 0; pair < params.senders.size(); ++pair) {
    if (std::ranges::count(line.chips, params.senders[pair]) > 0)
      results[along(params.receivers[pair])] = line.inputs[0][along(params.senders[pair])];
  }
  return results;
}

Line exchange(const RingAttention& params, const Exchange& line) {
  const Values keys = joined(line.inputs[1], 2);
  const Values values = joined(line.inputs[2], 2);
  const CallDetails details{.causal = params.attention.causal};
  const TensorSpec& output = line.work.call.outputs[0];
  return line.each([&](int position) {
    const std::array operands = {line.inputs[0][position], keys, values};
    const Evaluation call{line.work.call, details, operands, line.arithmetic, position * output.dim(2)};
    return convert(compute(params.attention, call), output.dtype,
                   line.arithmetic.exact ? Rounding::None : Rounding::Packer);
  });
}

template <typename Params>
Line exchange(const Params& /*params*/, const Exchange& /*line*/) {
  throw Error("this op runs on one chip");
}

}  // namespace

MeshValues evaluate_collective(const DeviceWork& work, std::span<const MeshValues> inputs, Arithmetic arithmetic) {
  const ChipGroup& group = *group_of(work.call);
  std::vector<Values> results(group.mesh.chips());
  for (int first = 0; first < group.mesh.chips(); ++first) {
    if (group.mesh.position(first, group.axis) != 0) continue;
    Exchange line{work, arithmetic, {}, std::vector<Line>(inputs.size())};
    for (int position = 0; position < group.chips(); ++position) {
      const int chip = line.chips.emplace_back(first + position * group.mesh.stride(group.axis));
      for (size_t place = 0; place < inputs.size(); ++place) line.inputs[place].push_back(inputs[place].on(chip));
    }
    const Line own = std::visit([&](const auto& params) { return exchange(params, line); }, work.call.params);
    for (int position = 0; position < group.chips(); ++position) results[line.chips[position]] = own[position];
  }
  return MeshValues(std::move(results));
}

}  // namespace tensim::kernels
