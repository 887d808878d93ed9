// Generates ops of every kind that are long enough to skip ahead in.
#pragma once

#include <random>

#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

// One of each kind. With a `scale` of 1, each makes a few hundred thousand transfers.
Examples long_ops(std::mt19937& random, int64_t scale);

}  // namespace tensim::kernels::testing
