// The overrides that `explain` and the viewer offer for an op. Each is one that the compiler accepts.
#pragma once

#include "compiler/cost_model.h"

namespace tensim::compiler {

// Gives each placement the memories that its op can write, and drops the runners-up that no override could have.
// `placements` are of the steps of `unplaced` that are not views.
void settle_offers(const Executable& unplaced, CostModel& costs, std::vector<PlacementDecision>& placements);

}  // namespace tensim::compiler
