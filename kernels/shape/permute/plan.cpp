// The shape of a permute, and which permutes launch nothing.

#include <algorithm>
#include <numeric>

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/core/shardings.h"
#include "kernels/shape/permute/axes.h"
#include "kernels/shape/permute/op.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {

Shape permuted_shape(ShapeRef shape, ShapeRef order) {
  Shape permuted(shape.size());
  std::iota(permuted.begin(), permuted.end(), 0);
  if (!std::ranges::is_permutation(order, permuted))
    throw Error("must name each dimension of {} once", to_string(shape));
  std::ranges::transform(order, permuted.begin(), [&](int64_t dim) { return shape[dim]; });
  return permuted;
}

Refusal refusal(const Permute& /*params*/, const Call& /*call*/) { return nullptr; }

// Moving only dimensions of size 1 leaves the elements in order, so it is a reshape where that is free.
void expand(const Permute& params, Expansion& expansion) {
  const TensorSpec input = expansion.to_layout(expansion.input(), expansion.output().layout);
  const PermutedAxes axes(params, input);
  std::vector<int> moved = axes.order;
  std::erase_if(moved, [&](int dim) { return axes.from[dim] == 1; });
  const TensorSpec& output = expansion.output();
  const bool same_pages = input.dim(-1) == output.dim(-1) && (!input.tiled() || input.dim(-2) == output.dim(-2));
  if (std::ranges::is_sorted(moved) && same_pages && input.memory == output.memory) return;
  expansion.launch(params, {input}, output);
}

// It need not move a tile's padding.
double least_ns(const Permute& /*params*/, const DeviceOp& op, const sim::Board& board) {
  return least_dram_ns(op.inputs, op.outputs, board, true);
}

Description describe(const Permute& params, const DeviceOp& op) {
  const PermutedAxes axes(params, op.inputs[0]);
  const bool tiled = op.inputs[0].tiled();
  const CheckedOn checked = tiled || !op.inputs[0].sharded() ? CheckedOn::Blackhole : CheckedOn::Neither;
  for (int dim = 0; dim < 3 && axes.rank == 4; ++dim) {
    if (axes.swaps(dim))
      return {"Transpose", std::array{"N-C", "H-C", "W-H"}.at(dim), tiled && dim > 0 ? CheckedOn::Both : checked};
  }
  return {"Permute", "", checked};
}

std::string approximation(const Permute& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) { return {}; }

}  // namespace tensim::kernels
