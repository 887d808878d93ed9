// A call for every kernel, with the work that its arithmetic needs.
#pragma once

#include "specs.h"

namespace tensim::kernels::testing {

struct Example {
  std::string name;
  OpSpec call;
  sim::TileCounts least{};  // Over all the call's device ops.
};

std::vector<Example> example_calls();

}  // namespace tensim::kernels::testing
