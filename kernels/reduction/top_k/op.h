// The largest or the smallest elements along a dimension, and their indices.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

// With k as long as the dimension, this is a sort. Its results stay where its input was, whatever is asked.
struct TopK {
  TENSIM_OP_WITH_OPERANDS(Input);
  static constexpr Traits kTraits{.role = Role::Both, .integers = Integers::Some, .placement = Placement::Fixed};

  int dim = 0;  // From the outermost.
  int64_t k = 1;
  bool largest = true;
  static constexpr std::tuple kValuesOnly{&TopK::largest};

  bool operator==(const TopK&) const = default;
};
BOOST_DESCRIBE_STRUCT(TopK, (), (dim, k, largest))

// Of both results. Without `k` it is a sort.
Shape top_k_shape(ShapeRef input, int64_t dim, std::optional<int64_t> k);

// Of the indices that a sort or a top-k gives.
DataType sort_index_type(const TensorSpec& input, int dim);

}  // namespace tensim::kernels
