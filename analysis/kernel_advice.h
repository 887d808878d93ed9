// What would make the user's own kernels in a profile faster.
#pragma once

#include "analysis/explain.h"

namespace tensim::analysis {

// The greatest saving first.
std::vector<Advice> kernel_advice(const runtime::Profile& profile, const Parallelism& parallelism, bool exact);

}  // namespace tensim::analysis
