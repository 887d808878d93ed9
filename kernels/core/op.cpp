#include "kernels/core/op.h"

#include <bit>
#include <boost/algorithm/string.hpp>
#include <boost/container_hash/hash.hpp>

#include "base/error.h"
#include "kernels/core/op_types.h"

namespace tensim::kernels {

OpType::OpType(std::string_view family, std::string_view name, std::string_view operand_names, const Traits& traits)
    : family(family), name(name), traits(traits) {
  boost::split(this->operand_names, operand_names, boost::is_any_of(", "), boost::token_compress_on);
}

size_t OpTensors::places_before(int operand) const {
  return std::min<size_t>(operand - std::popcount(omitted & ((1U << operand) - 1)), inputs.size());
}

std::optional<size_t> OpTensors::place_of(int operand) const {
  const size_t place = places_before(operand);
  return (omitted >> operand & 1) == 0 && place < inputs.size() ? std::optional(place) : std::nullopt;
}

size_t OpTensors::needed_place(int operand) const {
  if (const std::optional<size_t> place = place_of(operand)) return *place;
  throw Error("needs {} inputs, and has {}", operand + 1, inputs.size());
}

void OpTensors::set_inputs(const std::vector<std::optional<TensorSpec>>& operands) {
  inputs.clear();
  omitted = 0;
  unsigned absent = 0;
  for (size_t operand = 0; operand < operands.size(); ++operand) {
    if (operands[operand]) {
      inputs.push_back(*operands[operand]);
      omitted = absent;
    } else {
      absent |= 1U << operand;
    }
  }
}

void OpTensors::drop_from(int operand) {
  std::vector<std::optional<TensorSpec>> kept(operand);
  for (int earlier = 0; earlier < operand; ++earlier) {
    if (const std::optional<size_t> place = place_of(earlier)) kept[earlier] = inputs[*place];
  }
  set_inputs(kept);
}

size_t hash_value(const OpTensors& tensors) {
  return boost::hash_value(std::tie(tensors.inputs, tensors.outputs, tensors.compute, tensors.omitted));
}

const ChipGroup* group_of(const Call& call) { return type_of(call).group(call); }
const ChipGroup* group_of(const DeviceOp& op) { return type_of(op).group(op); }

}  // namespace tensim::kernels
