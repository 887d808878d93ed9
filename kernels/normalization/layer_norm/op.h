// LayerNorm and RMSNorm, over the last dimension. A residual is added first.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

struct LayerNorm {
  TENSIM_OP_WITH_OPERANDS(Input, Residual, Weight, Bias);
  static constexpr Traits kTraits{.role = Role::Both,
                                  .integers = Integers::None,
                                  .placement = Placement::Own,
                                  .fidelity = UsualFidelity::HiFi4,
                                  .least_time = LeastTime::AllBytes,
                                  .has_weights = true,
                                  .computes_in_float32 = true,
                                  .keeps_block_format = true};

  bool rms = false;
  double epsilon = 0;
  static constexpr std::tuple kValuesOnly{&LayerNorm::epsilon};

  bool operator==(const LayerNorm&) const = default;
};
BOOST_DESCRIBE_STRUCT(LayerNorm, (), (rms, epsilon))

// Of an input, and then whichever of a weight and a bias there are.
Shape row_norm_shape(const std::vector<ShapeRef>& operands, ShapeRef normalized);

}  // namespace tensim::kernels
