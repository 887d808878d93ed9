// Parameters of softmax and the norms.
#pragma once

#include "kernels/tensor_spec.h"

namespace tensim::kernels {

// Inputs: x, and optionally a mask that is added first.
struct Softmax {
  int dim = 0;  // Never negative.
  bool numeric_stable = true;
  std::optional<double> scale;
  bool causal_mask = false;  // The mask has a row for each of x's, not one for all.
  bool operator==(const Softmax&) const = default;
};
BOOST_DESCRIBE_STRUCT(Softmax, (), (dim, numeric_stable, scale, causal_mask))

// Over the last dimension. Inputs: x, then whichever of residual, weight and bias are present.
struct LayerNorm {
  bool rms = false;
  bool has_residual = false;
  bool has_weight = false;
  bool has_bias = false;
  double epsilon = 0;
  bool operator==(const LayerNorm&) const = default;
};
BOOST_DESCRIBE_STRUCT(LayerNorm, (), (rms, has_residual, has_weight, has_bias, epsilon))

// Inputs: x [N, 1, H*W, C], then optionally weight and bias. Any further inputs are TTNN's channel masks.
struct GroupNorm {
  int64_t groups = 1;
  double epsilon = 0;
  std::optional<GridSize> grid;  // For an interleaved input.
  int64_t out_blocks = 0;        // Pieces in which a core takes its rows of an interleaved input. 0: as few as fit.
  bool operator==(const GroupNorm&) const = default;
};
BOOST_DESCRIBE_STRUCT(GroupNorm, (), (groups, epsilon, grid, out_blocks))

// Inference. Inputs: x [N, C, H, W], then mean, variance, weight and bias, each [1, C, 1, 1].
struct BatchNorm {
  double epsilon = 0;
  bool operator==(const BatchNorm&) const = default;
};
BOOST_DESCRIBE_STRUCT(BatchNorm, (), (epsilon))

}  // namespace tensim::kernels
