#include "kernels/core/rules.h"

#include <algorithm>

#include "kernels/core/op_types.h"

namespace tensim::kernels {

std::optional<std::string> unless_taken(const Call& call, bool is_taken) {
  const DataType type = call.inputs[0].dtype;
  if (is_taken || !is_integer(type)) return std::nullopt;
  return "this call takes no such integers (" + to_string(type) + ")";
}

std::optional<std::string> broken_integer_rule(const Call& call) {
  if (std::ranges::none_of(call.inputs, is_integer, &TensorSpec::dtype)) return std::nullopt;
  return type_of(call).integer_refusal(call);
}

std::optional<std::string> broken_operand_rule(const Call& call) {
  if (std::optional<std::string> rule = broken_integer_rule(call)) return rule;
  const Refusal rule = type_of(call).refusal(call);
  return rule == nullptr ? std::nullopt : std::optional<std::string>(rule);
}

}  // namespace tensim::kernels
