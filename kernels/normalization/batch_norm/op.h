// Batch norm for inference.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

// The input is [N, C, H, W], and each of the others [1, C, 1, 1].
struct BatchNorm {
  TENSIM_OP_WITH_OPERANDS(Input, Mean, Variance, Weight, Bias);
  static constexpr Traits kTraits{.role = Role::Both,
                                  .integers = Integers::None,
                                  .placement = Placement::Interleaved,
                                  .fidelity = UsualFidelity::HighestSafe};

  double epsilon = 0;
  static constexpr std::tuple kValuesOnly{&BatchNorm::epsilon};

  bool operator==(const BatchNorm&) const = default;
};
BOOST_DESCRIBE_STRUCT(BatchNorm, (), (epsilon))

Shape batch_norm_shape(const std::vector<ShapeRef>& operands, int64_t channel_dim);

}  // namespace tensim::kernels
