// A launch that reaches the op's kernels.

#include "kernels/conv/grid_sample/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

const PartialTraffic kGridSampleTraffic(GridSample::device_op_type(),
                                        [](const DeviceOp& op, size_t index) -> std::optional<double> {
                                          return index == 0 ? std::optional(unpadded_bytes(op.outputs[0]))
                                                            : std::nullopt;
                                        });

Examples examples(const GridSample& /*op*/) {
  return {{"GridSample", DeviceOp{GridSample{true}, {rows({1, 12, 40, 64}), rows({100, 12})}, {rows({100, 128})}}}};
}

}  // namespace tensim::kernels::testing
