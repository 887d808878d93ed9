// A call for every kernel, with the work that its arithmetic needs. Each op's folder has its `examples` in test.cpp.
#pragma once

#include <variant>

#include "tests/kernels/specs.h"

namespace tensim::kernels::testing {

struct Example {
  // For an op of either role, such as {Halo{}, inputs, outputs}. One that is both is called.
  struct Op : std::variant<Call, DeviceOp> {
    using variant::variant;
    template <typename Params>
    Op(Params params, std::vector<TensorSpec> inputs, std::vector<TensorSpec> outputs, ComputeConfig compute = {})
        : variant(std::conditional_t<Params::kTraits.is_call(), Call, DeviceOp>(std::move(params), std::move(inputs),
                                                                                std::move(outputs), compute)) {}
  };

  std::string name;
  Op call;
  sim::TileCounts least{};  // Over all the call's device ops.

  [[nodiscard]] std::vector<DeviceOp> launches(const sim::Board& board) const;
};
using Examples = std::vector<Example>;

template <typename Params>
auto same_shape(Params params, const TensorSpec& tensor) {
  return std::conditional_t<Params::kTraits.is_call(), Call, DeviceOp>(std::move(params), {tensor}, {tensor});
}

// For an op that moves only a part of a tensor: the bytes that it must, by the tensor's place. The audit expects any
// other tensor to be read, or written, whole. A folder's test.cpp registers one as `const PartialTraffic k...`.
struct PartialTraffic {
  using Bytes = std::optional<double> (*)(const DeviceOp& op, size_t index);
  PartialTraffic(const OpType& type, Bytes read, Bytes written = nullptr);

  static std::optional<double> to_read(const DeviceOp& op, size_t index);
  static std::optional<double> to_write(const DeviceOp& op, size_t index);
};
double unpadded_bytes(const TensorSpec& tensor);

// Those of every op.
Examples all_examples();

}  // namespace tensim::kernels::testing
