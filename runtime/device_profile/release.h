// For the row readers of kernels that have changed under the same file names.
#pragma once

#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

// A row does not name its release, but only those near the modelled one print this field of a memory config.
inline bool ran_modelled_release(const Row& row) {
  return row.attributes.any({"output_memory_config", "output_mem_config", "memory_config"})
      .contains("range_lockstep_allocation");
}

}  // namespace tensim::runtime
