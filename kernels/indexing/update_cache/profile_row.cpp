// Rows of the ops that update a cache. Some of those rows are fills, and say so in their attributes.

#include "kernels/indexing/fill_cache/profile_row.h"
#include "kernels/indexing/update_cache/op.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

void read_update_cache(Row& row) {
  if (row["op_type"].contains("FILL")) {
    read_fill_cache(row);
    return;
  }
  row.keep_inputs(2);
  row.op.outputs = {row.input()};
  row.op.params = UpdateCache{};
}

void read_paged_update_cache(Row& row) {
  if (row["op_type"].contains("FILL")) {
    read_paged_fill_cache(row);
    return;
  }
  std::vector<TensorSpec> operands{row.input(0), row.input(1)};
  const bool fused = row.op.inputs.size() > 3 && !is_integer(row.input(2).dtype);
  if (fused) row.approximation = "the two caches are updated side by side, and timed as one";
  if (const size_t positions = fused ? 4 : 2; positions < row.op.inputs.size())
    operands.push_back(row.input(positions));
  row.op.inputs = operands;
  row.op.outputs = {row.input()};
  row.op.params = UpdateCache{.paged = true};
}

}  // namespace

std::vector<RowReader> row_readers(const UpdateCache& /*op*/) {
  return {{{"UpdateCache", "UpdateKVCache"}, read_update_cache},
          {{"PagedUpdateCache", "PagedFusedUpdateCache"}, read_paged_update_cache}};
}

}  // namespace tensim::runtime
