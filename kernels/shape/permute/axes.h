// What a permute does to the last two dimensions, which tiles hold together.
#pragma once

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "kernels/shape/permute/op.h"

namespace tensim::kernels {

// The permutation at rank 4 or more.
struct PermutedAxes {
  PermutedAxes(const Permute& params, const TensorSpec& input)
      : rank(static_cast<int>(std::max({params.order.size(), input.shape.size(), size_t{4}}))),
        height(rank - 2),
        width(rank - 1),
        order(rank),
        from(with_rank(input.shape, rank)) {
    std::iota(order.begin(), order.end(), 0);
    const int added = rank - static_cast<int>(params.order.size());
    std::vector<int> given = order;
    std::ranges::transform(params.order, given.begin() + added, [&](int dim) { return dim + added; });
    if (!std::ranges::is_permutation(given, order)) throw Error("the order of a permute must name each dimension once");
    order = given;
  }

  int rank;
  int height;
  int width;
  std::vector<int> order;
  Shape from;

  [[nodiscard]] bool keeps_width() const { return order[width] == width; }
  [[nodiscard]] bool keeps_tiles() const { return std::min(order[height], order[width]) == height; }
  // Whether it only exchanges `dim` with the next one.
  [[nodiscard]] bool swaps(int dim) const {
    std::vector<int> undone = order;
    std::swap(undone[dim], undone[dim + 1]);
    return std::ranges::is_sorted(undone);
  }
};

}  // namespace tensim::kernels
