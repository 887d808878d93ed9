// How the optimizer keeps a fusion from taking in an op that an override needs.
#pragma once

#include <string>

namespace tensim::compiler {

// An entry of `disabled_fusions`, for the place that one of Source::origins names. Without one, it is for every place.
inline std::string held_back(const std::string& fusion, const std::string& origin = "") {
  return fusion + " at " + origin;
}

}  // namespace tensim::compiler
