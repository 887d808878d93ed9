// What gather and scatter share. They work along the last dimension, and a RISC moves the elements one by one.
#pragma once

#include "kernels/core/expansion.h"
#include "kernels/core/program.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {

// They have the input's rank, and are no larger than it in any other dimension than `dim`.
void expect_indices_along(ShapeRef input, ShapeRef indices, int64_t dim);

// TTNN swaps the indexed dimension with the last, and back afterwards.
template <typename Op>
void expand_along_last(const Op& params, Expansion& expansion, Layout layout) {
  check_dim(expansion.input(), params.dim);
  const int last = std::max(static_cast<int>(expansion.input().shape.size()) - 1, 0);
  const bool swaps = params.dim != last;
  std::vector<TensorSpec> inputs;
  for (const TensorSpec& input : expansion.call().inputs) {
    if (input.shape.size() != expansion.input().shape.size()) throw Error("the operands must have the same rank");
    inputs.push_back(expansion.to_layout(swaps ? expansion.swap_dims(input, params.dim, last) : input, layout));
  }
  TensorSpec result = with_layout(expansion.output(), layout);
  if (swaps) std::swap(result.shape.at(params.dim), result.shape.at(last));
  result = expansion.launch(Op{last}, inputs, result);
  expansion.deliver(swaps ? expansion.swap_dims(result, params.dim, last) : result);
}

void move_indexed_lines(Program& program, const TensorSpec& indices);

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
