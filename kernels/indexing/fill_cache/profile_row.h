// Reads the rows of fills, which the ops that update a cache also give.
#pragma once

#include "kernels/indexing/fill_cache/op.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

void read_fill_cache(Row& row);
void read_paged_fill_cache(Row& row);

}  // namespace tensim::runtime
