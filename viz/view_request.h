// What the viewer is given to show.
#pragma once

#include "analysis/compare/comparison.h"
#include "viz/view_options.h"

namespace tensim::viz {

struct NamedProfile {
  std::string name;
  runtime::Profile profile;
};

struct ViewRequest {
  std::vector<NamedProfile> profiles;              // One, or two to compare.
  std::optional<analysis::Comparison> comparison;  // Its rows refer to the first of them.
  ViewOptions options;
};

}  // namespace tensim::viz
