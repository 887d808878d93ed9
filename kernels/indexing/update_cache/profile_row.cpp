// Rows of the ops that update a cache. Some of those rows are fills, and say so in their attributes.

#include "kernels/indexing/fill_cache/profile_row.h"
#include "kernels/attention/user_shards.h"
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
  const bool fused = row.op.inputs.size() > 3 && !is_integer(row.input(2).dtype);
  // Each core has its own copy of indices that are sharded, and reads none.
  const auto indices = [&](size_t place) -> std::optional<TensorSpec> {
    if (place >= row.op.inputs.size() || row.input(place).sharded()) return std::nullopt;
    return row.input(place);
  };
  TensorSpec update = row.input(1);
  shard_by_user(update, row.board);
  const size_t first = fused ? 4 : 2;
  row.op.set_inputs({row.input(), update, indices(first), indices(first + 1)});
  row.op.outputs = {row.input()};
  row.op.params = UpdateCache{.paged = true, .fused = fused};
}

}  // namespace

std::vector<RowReader> row_readers(const UpdateCache& /*op*/) {
  return {{{"UpdateCache", "UpdateKVCache"}, read_update_cache},
          {{"PagedUpdateCache", "PagedFusedUpdateCache"}, read_paged_update_cache}};
}

}  // namespace tensim::runtime
