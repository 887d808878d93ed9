// Softmax along one dimension. A mask is added first.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

struct Softmax {
  TENSIM_OP_WITH_OPERANDS(Input, Mask);
  static constexpr Traits kTraits{.role = Role::Both,
                                  .integers = Integers::None,
                                  .placement = Placement::Interleaved,
                                  .fidelity = UsualFidelity::HighestSafe,
                                  .least_time = LeastTime::AllBytes,
                                  .computes_in_float32 = true};

  int dim = 0;  // Never negative.
  bool numeric_stable = true;
  std::optional<double> scale;
  bool causal_mask = false;  // The mask has a row for each of the input's, not one for all.
  bool general = false;      // The kernels for any dimension. Those for attention take only the last.
  bool by_pages = false;     // Shards are read and written as an interleaved tensor is.
  bool in_shards = false;    // Of a call that has the program config for shards.
  static constexpr std::tuple kValuesOnly{&Softmax::scale};

  bool operator==(const Softmax&) const = default;
};
BOOST_DESCRIBE_STRUCT(Softmax, (), (dim, numeric_stable, scale, causal_mask, general, by_pages, in_shards))

}  // namespace tensim::kernels
