// Rows of copies, and those that are timed as one.

#include "kernels/memory/to_memory/op.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

void read_clone(Row& row) {
  row.keep_inputs(1);
  row.op.params = ToMemory{.clones = true};
}

}  // namespace

std::vector<RowReader> row_readers(const ToMemory& /*op*/) {
  return {{{"InterleavedToSharded", "InterleavedToShardedPartial", "ShardedToInterleaved",
            "ShardedToInterleavedPartial", "Sharded", "Reshard", "Copy"},
           read_plain<ToMemory>},
          {{"Clone"}, read_clone},
          {{"RotateHalf", "Roll"}, read_plain<ToMemory>, "timed as a copy"}};
}

}  // namespace tensim::runtime
