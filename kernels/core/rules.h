// The formats and layouts that TTNN's calls insist on, where the simulated kernels could take others.
// tests/ttnn checks them against the ttnn package's own validation.
#pragma once

#include <algorithm>

#include "kernels/core/op.h"

namespace tensim::kernels {

// Why TTNN would refuse the call, or would give a result of another form.
std::optional<std::string> broken_operand_rule(const Call& call);
// The part of that which says what takes no integers, in whatever layout.
std::optional<std::string> broken_integer_rule(const Call& call);

// What an op's `refusal` gives: the rule that is broken, or null.
using Refusal = const char*;

// For an op's `integer_refusal`. It refuses nothing unless the first operand holds integers.
std::optional<std::string> unless_taken(const Call& call, bool is_taken);

template <typename Value>
bool is_among(Value value, std::initializer_list<Value> values) {
  return std::ranges::count(values, value) > 0;
}

inline bool is_whole_tiles(const TensorSpec& tensor) {
  return !tensor.tiled() || tensor.volume() == tensor.padded_volume();
}

}  // namespace tensim::kernels
