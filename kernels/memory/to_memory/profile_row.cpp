// Rows of copies, and those that are timed as one.

#include "kernels/memory/to_memory/op.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

std::vector<RowReader> row_readers(const ToMemory& /*op*/) {
  return {{{"InterleavedToSharded", "InterleavedToShardedPartial", "ShardedToInterleaved",
            "ShardedToInterleavedPartial", "Sharded", "Reshard", "Copy", "Clone"},
           read_plain<ToMemory>},
          {{"RotateHalf", "Roll"}, read_plain<ToMemory>, "timed as a copy"}};
}

}  // namespace tensim::runtime
