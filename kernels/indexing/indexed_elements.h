// What gather and scatter share. They work along the last dimension, and a RISC moves the elements one by one.
#pragma once

#include "kernels/core/expansion.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {

// They have the input's rank, and are no larger than it in any other dimension than `dim`.
void expect_indices_along(ShapeRef input, ShapeRef indices, int64_t dim);

// TTNN swaps the indexed dimension with the last, and back afterwards. The first launches that, and the second only
// gives the shape.
TensorSpec swap_with_last(Expansion& expansion, const TensorSpec& tensor, int dim);
TensorSpec swapped_with_last(const TensorSpec& tensor, int dim);
inline int last_dim(const TensorSpec& tensor) { return std::max(static_cast<int>(tensor.shape.size()) - 1, 0); }

// The word of `x` that an element of `indices` names: its own place, but along `dim` the one that it holds.
class IndexedPlaces {
 public:
  IndexedPlaces(const Values& x, const Values& indices, int dim)
      : indices_(&indices), strides_(strides_of(x.shape())), dim_(dim), size_(x.dim(dim)) {}

  int64_t operator()(int64_t element) const {
    int64_t place = 0;
    int64_t rest = element;
    for (int dim = indices_->rank() - 1; dim >= 0; rest /= indices_->dim(dim--)) {
      place += strides_[dim] * (dim == dim_ ? index_at(*indices_, element, size_) : rest % indices_->dim(dim));
    }
    return place;
  }

 private:
  const Values* indices_;
  Shape strides_;
  int dim_;
  int64_t size_;
};

}  // namespace tensim::kernels
