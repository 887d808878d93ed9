// The example of a convolution in slices reaches this op.

#include "kernels/conv/slice_write/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

const PartialTraffic kSliceWriteTraffic(SliceWrite::device_op_type(), nullptr,
                                        [](const DeviceOp& op, size_t /*index*/) -> std::optional<double> {
                                          return unpadded_bytes(op.inputs[0]);
                                        });

Examples examples(const SliceWrite& /*op*/) { return {}; }

}  // namespace tensim::kernels::testing
