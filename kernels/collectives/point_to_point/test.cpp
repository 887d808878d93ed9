// Calls that reach each of the op's kernels.

#include "kernels/collectives/point_to_point/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

// Of several chips, the middle one is audited. Here that is the receiver.
const PartialTraffic kPointToPointTraffic(PointToPoint::device_op_type(),
                                          [](const DeviceOp& /*op*/, size_t /*index*/) -> std::optional<double> {
                                            return 0.0;
                                          });

Examples examples(const PointToPoint& /*op*/) {
  const ChipGroup line{{1, 4}, 1, 2};
  const TensorSpec part = tiles({1, 1, 96, 160});
  return {
      {"PointToPoint", {PointToPoint{line, {0}, {2}}, {part}, {part}}},
  };
}

}  // namespace tensim::kernels::testing
