// Times a long op by simulating it with its loops cut short, and counting the turns left out at the simulated pace.
//
// The pace is the difference between two such runs, so what happens once, such as the launch, a pipeline's filling or
// a final exchange, counts once. The runs grow until the answer stops changing.
#pragma once

#include <functional>

#include "kernels/core/loops.h"
#include "sim/statistics/run_stats.h"

namespace tensim::kernels {

// Builds the op with these cuts, and simulates it.
using ShortRun = std::function<sim::RunStats(const Loops&)>;

// `loops` are those of the whole op. Unset if it is to be simulated whole, as that costs little more.
std::optional<sim::RunStats> skip_ahead(const Loops& loops, const ShortRun& run);

}  // namespace tensim::kernels
