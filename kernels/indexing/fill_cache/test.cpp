// Calls that reach each of the op's kernels.

#include "kernels/indexing/fill_cache/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

const PartialTraffic kFillCacheTraffic(
    FillCache::device_op_type(),
    [](const DeviceOp& /*op*/, size_t index) -> std::optional<double> {
      return index == 0 ? std::optional(0.0) : std::nullopt;
    },
    [](const DeviceOp& op, size_t /*index*/) -> std::optional<double> { return unpadded_bytes(op.inputs[1]); });

Examples examples(const FillCache& /*op*/) {
  const TensorSpec cache = tiles({32, 4, 128, 64});
  Call paged(FillCache{}, {}, {cache});
  paged.set_inputs({cache, tiles({1, 4, 320, 64}), std::nullopt, rows({1, 8}, DataType::Int32)});
  return {
      {"PagedFillCache", {paged}},
      {"FillCacheFromShards", {FillCache{}, {cache, by_height(tiles({1, 4, 64, 64}), {4, 2})}, {cache}}},
      {"FillCache", {FillCache{}, {cache, tiles({1, 4, 40, 64})}, {cache}}},
  };
}

}  // namespace tensim::kernels::testing
