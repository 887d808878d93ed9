#include "kernels/indexing/indexed_elements.h"

namespace tensim::kernels {

void expect_indices_along(ShapeRef input, ShapeRef indices, int64_t dim) {
  const int along = axis_of(input, dim);
  bool fits = indices.size() == input.size();
  for (int other = 0; fits && other < std::ssize(input); ++other)
    fits = other == along || indices[other] <= input[other];
  if (!fits) throw Error("has indices of {}, which do not fit {}", to_string(indices), to_string(input));
}

TensorSpec swap_with_last(Expansion& expansion, const TensorSpec& tensor, int dim) {
  check_dim(tensor, dim);
  if (tensor.shape.size() != expansion.input().shape.size()) throw Error("the operands must have the same rank");
  return dim == last_dim(tensor) ? tensor : expansion.swap_dims(tensor, dim, last_dim(tensor));
}

TensorSpec swapped_with_last(const TensorSpec& tensor, int dim) {
  Shape shape = tensor.shape;
  if (dim != last_dim(tensor)) std::swap(shape.at(dim), shape.back());
  return with_shape(tensor, shape);
}

}  // namespace tensim::kernels
