// Tensors with padding at each edge.

#include "kernels/shape/fill_pad/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

const PartialTraffic kFillPadTraffic(
    FillPad::device_op_type(),
    [](const DeviceOp& op, size_t /*index*/) -> std::optional<double> {
      return static_cast<double>(std::ssize(edge_tiles(op.inputs[0])) * op.inputs[0].page_size().count);
    },
    [](const DeviceOp& op, size_t /*index*/) -> std::optional<double> {
      return static_cast<double>(std::ssize(edge_tiles(op.inputs[0])) * op.inputs[0].page_size().count);
    });

Examples examples(const FillPad& /*op*/) {
  return {{"FillPad", same_shape(FillPad{}, tiles({3, 100, 200})), {.sfpu = 30}},
          {"FillPadSharded", same_shape(FillPad{}, by_height(tiles({256, 50}), {4, 1})), {.sfpu = 8}}};
}

}  // namespace tensim::kernels::testing
