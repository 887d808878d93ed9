// The largest or the smallest elements along a dimension, and their indices.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

// A top-k or a sort. Its results stay where its input was, whatever is asked.
struct TopK {
  TENSIM_OP_WITH_OPERANDS(Input);
  static constexpr Traits kTraits{.role = Role::Both, .integers = Integers::Some, .placement = Placement::Fixed};

  int dim = 0;  // From the outermost.
  int64_t k = 1;
  bool largest = true;
  bool sorts = false;  // A call of ttnn.sort, which launches Sort. Its k is the whole dimension.

  // Of a launch.
  int64_t cores_per_row = 1;       // If there are several, one more merges what they find.
  bool copies_index_rows = false;  // Earlier releases store every index.
  static constexpr std::tuple kValuesOnly{&TopK::largest};

  bool operator==(const TopK&) const = default;
};
BOOST_DESCRIBE_STRUCT(TopK, (), (dim, k, largest, sorts, cores_per_row, copies_index_rows))

// Of both results. Without `k` it is a sort.
Shape top_k_shape(ShapeRef input, int64_t dim, std::optional<int64_t> k);

// Of the indices that a sort or a top-k gives.
DataType sort_index_type(const TensorSpec& input, int dim, bool sorts);

}  // namespace tensim::kernels
