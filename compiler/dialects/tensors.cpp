#include "compiler/dialects/tensors.h"

#include <algorithm>

namespace tensim::compiler {

using kernels::kTileSide;

bool is_bounded_tensor(Type type) {
  const auto tensor = dyn_cast<RankedTensorType>(type);
  const auto in_range = [](int64_t size) { return size > 0 && size <= kMaxDimension; };
  return tensor && llvm::all_of(tensor.getShape(), in_range) && volume(tensor.getShape()) <= kMaxElements;
}

int64_t volume(DimsRef shape) {
  int64_t product = 1;
  for (const int64_t size : shape) {
    if (llvm::MulOverflow(product, size, product) != 0 || product > kMaxElements) return kMaxElements + 1;
  }
  return product;
}

int64_t tiled_volume(DimsRef shape) {
  const Dims matrices = with_rank(shape, 2);
  const DimsRef all = matrices;
  return volume(all.drop_back(2)) * round_up(all[all.size() - 2], kTileSide) * round_up(all.back(), kTileSide);
}

Dims other_axes(int64_t rank, DimsRef taken) {
  Dims axes;
  for (int64_t dim = 0; dim < rank; ++dim) {
    if (!llvm::is_contained(taken, dim)) axes.push_back(dim);
  }
  return axes;
}

bool are_distinct_axes(DimsRef axes, int64_t rank) {
  return std::ssize(other_axes(rank, axes)) + std::ssize(axes) == rank;
}

Dims reduced_axes(std::optional<DimsRef> dims, int64_t rank) {
  if (!dims) return other_axes(rank);
  Dims axes;
  for (const int64_t dim : *dims) axes.push_back(axis(dim, rank));
  llvm::sort(axes);
  return axes;
}

Dims pick(DimsRef values, DimsRef places) {
  Dims picked;
  for (const int64_t place : places) picked.push_back(values[place]);
  return picked;
}

Dims inverse(DimsRef permutation) {
  Dims back(permutation.size());
  for (int64_t place = 0; place < std::ssize(permutation); ++place) back[permutation[place]] = place;
  return back;
}

Dims join(std::initializer_list<DimsRef> parts) {
  Dims all;
  for (const DimsRef part : parts) all.append(part.begin(), part.end());
  return all;
}

Dims with_rank(DimsRef shape, int64_t rank) {
  return join({Dims(std::max<int64_t>(rank - std::ssize(shape), 0), 1), shape});
}

std::optional<Dims> broadcast_shape(DimsRef a, DimsRef b) {
  const std::optional<kernels::Shape> both = kernels::broadcast_together(a, b);
  return both ? std::optional(Dims(DimsRef(*both))) : std::nullopt;
}

bool broadcasts_to(DimsRef from, DimsRef to) { return broadcast_shape(from, to) == Dims(to); }

std::string shape_text(DimsRef shape) { return kernels::to_string(shape.vec()); }

}  // namespace tensim::compiler
