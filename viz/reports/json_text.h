// What the JSON reports share.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "runtime/profile/error_range.h"

namespace tensim::viz {

using Json = nlohmann::ordered_json;

template <typename T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

inline Json range_json(const runtime::Estimate& estimate) {
  const auto [low_ns, high_ns] = estimate.range();
  return Json::array({low_ns, high_ns});
}

inline std::string dump(const Json& document) {
  return document.dump(1, ' ', true, Json::error_handler_t::replace) + '\n';
}

}  // namespace tensim::viz
