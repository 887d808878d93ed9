// A graph's text with its batch and length open, as python/tensim/pytorch/open_sizes.py writes it.
#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

namespace tensim::runtime {

// By name. One that was not given is absent.
using GivenSizes = std::map<std::string, int64_t>;

// `graph` has the `text`, the `defaults` of its open sizes, the `sizes` that the text refers to, and its `assumptions`.
// The last two are expressions: a number, a size's name, or a list of an operator and its operands.
// The result is unset if an assumption does not hold, or if a size is given that is not open.
std::optional<std::string> with_sizes(const nlohmann::json& graph, GivenSizes given);

}  // namespace tensim::runtime
