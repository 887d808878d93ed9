// Shape ops between tensors that are both sharded in L1. Each core pulls its own output shard, with no buffer between.
#pragma once

#include "kernels/core/streams.h"

namespace tensim::kernels {

// Whether both ends are row-major, and sharded in L1 by whole rows.
bool moves_rows_between_shards(const DeviceOp& op);

struct RowGather {
  // The input row that an output row comes from. One with none is padding, copied from a page of the core's own.
  std::function<std::optional<int64_t>(int64_t row)> source_of;
  Range columns;            // Of the input.
  bool both_riscs = false;  // Each takes half of the shard.
};

// The host works out the addresses. Whole rows that follow each other on one core go in one read.
void gather_rows(Program& program, RowGather gather);

}  // namespace tensim::kernels
