// What would make the user's own kernels in a profile faster.
#pragma once

#include "runtime/explain.h"

namespace tensim::runtime {

// The greatest saving first.
std::vector<Advice> kernel_advice(const Profile& profile, const Parallelism& parallelism);

}  // namespace tensim::runtime
