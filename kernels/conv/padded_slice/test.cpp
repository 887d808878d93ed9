// The example of a convolution in slices reaches this op.

#include "kernels/conv/padded_slice/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

const PartialTraffic kPaddedSliceTraffic(PaddedSlice::device_op_type(),
                                         [](const DeviceOp& op, size_t /*index*/) -> std::optional<double> {
                                           return unpadded_bytes(op.outputs[0]);
                                         });

Examples examples(const PaddedSlice& /*op*/) { return {}; }

}  // namespace tensim::kernels::testing
