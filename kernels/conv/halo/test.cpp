// The examples of convolution and pooling reach this op.

#include "kernels/conv/halo/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

// A stride of 2 may skip pixels.
const PartialTraffic kHaloTraffic(
    Halo::device_op_type(),
    [](const DeviceOp& op, size_t /*index*/) -> std::optional<double> { return unpadded_bytes(op.inputs[0]) / 4; },
    [](const DeviceOp& op, size_t /*index*/) -> std::optional<double> {
      return static_cast<double>(op.as<Halo>()->window.output_pixels() * op.outputs[0].page_size().count);
    });

Examples examples(const Halo& /*op*/) { return {}; }

}  // namespace tensim::kernels::testing
