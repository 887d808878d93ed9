#include "kernels/op_spec.h"

#include <boost/container_hash/hash.hpp>

namespace tensim::kernels {

size_t OpSpecHash::operator()(const OpSpec& spec) const { return boost::hash<OpSpec>()(spec); }

bool OpSpec::operator==(const OpSpec& other) const {
  if (compute != other.compute || inputs != other.inputs || outputs != other.outputs) return false;
  const auto has_nan = [](const OpParams& own) { return std::not_equal_to()(own, own); };
  return params == other.params || (has_nan(params) && OpSpecHash()(*this) == OpSpecHash()(other));
}

const ChipGroup* group_of(const OpSpec& op) {
  return std::visit(
      [](const auto& params) -> const ChipGroup* {
        if constexpr (requires { params.group.mesh; }) return &params.group;
        return nullptr;
      },
      op.params);
}

}  // namespace tensim::kernels
