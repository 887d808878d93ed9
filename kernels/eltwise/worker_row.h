// What the rows of the unary and the binary ops share.
#pragma once

#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

// How many cores the caller gave the op, or 0 if it had all of them.
inline int read_worker_cores(const Row& row) {
  const bool is_stated = static_cast<bool>(row.attributes.any({"worker_grid", "sub_core_grids"}));
  return is_stated && row.record.cores < row.board.grid.cores() ? row.record.cores : 0;
}

}  // namespace tensim::runtime
