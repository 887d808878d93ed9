// Calls that reach each of the op's kernels.

#include "kernels/shape/slice/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

const PartialTraffic kSliceTraffic(Slice::device_op_type(),
                                   [](const DeviceOp& op, size_t /*index*/) -> std::optional<double> {
                                     return unpadded_bytes(op.outputs[0]);
                                   });

Examples examples(const Slice& /*op*/) {
  const TensorSpec x = tiles({2, 5, 70, 100});
  const TensorSpec images = by_height(rows({8, 4, 50, 48}), {4, 2});
  return {
      {"SliceShardedRows", {Slice{{0, 0, 3, 0}, {1, 1, 1, 1}}, {images}, {by_height(rows({8, 4, 40, 48}), {4, 4})}}},
      {"SliceTiles", {Slice{{1, 1, 32, 32}, {1, 1, 1, 1}}, {x}, {tiles({1, 2, 38, 50})}}},
      {"SliceRows", {Slice{{0, 0, 3, 5}, {1, 1, 1, 1}}, {rows(x.shape)}, {rows({2, 5, 30, 30})}}},
      {"SliceUnaligned", {Slice{{0, 0, 3, 5}, {1, 1, 2, 3}}, {x}, {tiles({2, 5, 30, 30})}}},
  };
}

}  // namespace tensim::kernels::testing
