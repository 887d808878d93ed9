// The true shapes of elementwise rows. Their programs are cached without regard to shape, and the profiler prints every
// launch of a program with the tensors of its first.
#pragma once

#include <vector>

#include "runtime/device_profile/ops_csv.h"

namespace tensim::runtime {

enum class RowShapes : uint8_t {
  Printed,    // Nothing speaks against them.
  Recovered,  // Replaced by those that an earlier row made and a later row read.
  Unknown,    // The rows around it do not bear them out, and do not agree on others.
};

// Rewrites the records that it can recover, and returns what it found of each.
std::vector<RowShapes> recover_stale_shapes(OpRecords& records);

}  // namespace tensim::runtime
