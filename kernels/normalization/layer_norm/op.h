// LayerNorm and RMSNorm, over the last dimension. A residual is added first.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

// Over several chips, one launch finds each chip's statistics, and another takes those of all chips.
BOOST_DEFINE_FIXED_ENUM_CLASS(NormStage, uint8_t, Whole, BeforeGather, AfterGather)

struct LayerNorm {
  TENSIM_OP_WITH_OPERANDS(Input, Residual, Weight, Bias, Statistics);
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
  NormStage stage = NormStage::Whole;
  int64_t subblock = 0;         // Tiles of a shard's row in Dst at once. 0: as `subblock_for` chooses.
  std::optional<bool> streams;  // An interleaved row is read again for each pass. Unset: as TTNN chooses.
  static constexpr std::tuple kValuesOnly{&LayerNorm::epsilon};

  // For shards of this many tiles across.
  [[nodiscard]] int64_t subblock_for(int64_t width) const;
  bool operator==(const LayerNorm&) const = default;
};
BOOST_DESCRIBE_STRUCT(LayerNorm, (), (rms, epsilon, stage, subblock, streams))

// Of an input, and then whichever of a weight and a bias there are.
Shape row_norm_shape(const std::vector<ShapeRef>& operands, ShapeRef normalized);

}  // namespace tensim::kernels
