// Sums, means, extremes and products along some dimensions.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

BOOST_DEFINE_FIXED_ENUM_CLASS(ReduceFunction, uint8_t, Sum, Mean, Max, Min, Product)

// What a Mean gives in place of the mean itself.
BOOST_DEFINE_FIXED_ENUM_CLASS(Dispersion, uint8_t, None, Variance, Deviation)

// The output may keep or drop the reduced dimensions.
struct Reduce {
  TENSIM_OP_WITH_OPERANDS(Input);
  static constexpr Traits kTraits{.role = Role::Both,
                                  .integers = Integers::Some,
                                  .placement = Placement::Interleaved,
                                  .fidelity = UsualFidelity::HighestSafe,
                                  .least_time = LeastTime::AllBytes};

  ReduceFunction function = ReduceFunction::Sum;
  std::vector<int> dims;  // From the outermost, and never negative.

  // Of a launch along the height or the width.
  bool on_sfpu = false;        // The matrix unit would round float32, and has neither integers nor a minimum.
  bool batches_reads = false;  // Earlier releases wait for each tile.

  Dispersion dispersion = Dispersion::None;
  double scale = 1;  // Of the result, before any root is taken. The kernels have it in their scaler.

  bool operator==(const Reduce&) const = default;
};
BOOST_DESCRIBE_STRUCT(Reduce, (), (function, dims, on_sfpu, batches_reads, dispersion, scale))

// In both, `dims` may count from the end, and unset it stands for all. The first sorts them, from the outermost.
std::vector<int> reduced_dims(ShapeRef input, std::optional<ShapeRef> dims);
Shape reduced_shape(ShapeRef input, std::optional<ShapeRef> dims, bool keep_dim);

}  // namespace tensim::kernels
