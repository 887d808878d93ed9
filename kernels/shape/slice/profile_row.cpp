// Rows of slices, and of a mesh partition, which launches one.

#include <algorithm>

#include "base/error.h"
#include "kernels/shape/slice/op.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

void read_slice(Row& row) {
  row.keep_inputs(1);
  const Slice slice{to_row_rank(row["slice_start"].integers(), 0), to_row_rank(row["step"].integers(), 1)};
  if (std::ranges::min(slice.begins) < 0 || std::ranges::min(slice.steps) < 1) throw Error("the slice runs backwards");
  row.op.params = slice;
}

// Each chip slices out its own part.
void read_mesh_partition(Row& row) {
  row.keep_inputs(1);
  row.op.params = Slice{Shape(kRowRank, 0), Shape(kRowRank, 1)};
}

}  // namespace

std::vector<RowReader> row_readers(const Slice& /*op*/) {
  return {{{"Slice", "Unpad", "NlpKVCacheLoadSlice"}, read_slice}, {{"MeshPartition"}, read_mesh_partition}};
}

}  // namespace tensim::runtime
