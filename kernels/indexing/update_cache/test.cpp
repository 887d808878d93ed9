// Calls that reach each of the op's kernels.

#include "kernels/indexing/update_cache/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

const PartialTraffic kUpdateCacheTraffic(
    UpdateCache::device_op_type(),
    [](const DeviceOp& op, size_t index) -> std::optional<double> {
      return index == 0 ? std::optional(unpadded_bytes(op.inputs[1])) : std::nullopt;
    },
    [](const DeviceOp& op, size_t /*index*/) -> std::optional<double> { return unpadded_bytes(op.inputs[1]); });

Examples examples(const UpdateCache& /*op*/) {
  const TensorSpec cache = tiles({32, 4, 128, 64});
  const TensorSpec users = by_height(tiles({1, 8, 4, 64}), {8, 1});
  return {
      {"PagedFusedUpdateCache",
       {DeviceOp(UpdateCache{.paged = true, .fused = true},
                 {cache, users, rows({8}, DataType::Int32), rows({8, 4}, DataType::Int32)}, {cache})}},
      {"UpdateCache", {UpdateCache{}, {cache, tiles({1, 4, 32, 64}), tiles({1}, DataType::Int32)}, {cache}}},
      {"PagedUpdateCache", {UpdateCache{true}, {cache, by_height(tiles({1, 32, 4, 64}), {8, 4})}, {cache}}},
  };
}

}  // namespace tensim::kernels::testing
