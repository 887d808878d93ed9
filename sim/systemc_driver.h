// Runs a model under a SystemC kernel of its own. The only place that knows SystemC.
#pragma once

#include <functional>
#include <optional>

#include "base/units.h"

namespace tensim::sim {

// Does the work that is due from the given time on, and says when it next has some.
using TimeStep = std::function<std::optional<Cycles>(Cycles now)>;

// Calls `step` from a method process, at time zero and then whenever it asks, until it has no more to do.
// Simulations in one process take turns, because SystemC's current context is global.
void run_under_systemc(const TimeStep& step);

}  // namespace tensim::sim
