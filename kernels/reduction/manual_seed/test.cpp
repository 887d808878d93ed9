// A launch that reaches the op's kernels.

#include "kernels/reduction/manual_seed/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {
namespace {

const PartialTraffic kWritesNothing(
    ManualSeed::device_op_type(), [](const DeviceOp& /*op*/, size_t /*index*/) { return std::optional<double>(); },
    [](const DeviceOp& /*op*/, size_t /*index*/) { return std::optional(0.0); });

}  // namespace

Examples examples(const ManualSeed& /*op*/) {
  const TensorSpec users = rows({32}, DataType::UInt32);
  return {{"ManualSeed", DeviceOp(ManualSeed{32}, {users, users}, {users}), {.sfpu = 32}}};
}

}  // namespace tensim::kernels::testing
