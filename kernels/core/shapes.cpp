#include "kernels/core/shapes.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.h"

namespace tensim::kernels {

int64_t volume(ShapeRef shape) { return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies()); }

Shape with_rank(Shape shape, size_t rank, int64_t filler) {
  if (shape.size() < rank) shape.insert(shape.begin(), rank - shape.size(), filler);
  return shape;
}

int axis_of(ShapeRef shape, int64_t dim) {
  const int64_t rank = std::ssize(shape);
  if (dim < -rank || dim >= rank) throw Error("names dimension {}, but its input is {}", dim, to_string(shape));
  return static_cast<int>(dim < 0 ? dim + rank : dim);
}

std::optional<Shape> broadcast_together(ShapeRef a, ShapeRef b) {
  if (a.size() < b.size()) std::swap(a, b);
  Shape both = copy_of(a);
  for (size_t dim = 0; dim < b.size(); ++dim) {
    int64_t& size = both[a.size() - b.size() + dim];
    if (size != b[dim] && size != 1 && b[dim] != 1) return std::nullopt;
    size = std::max(size, b[dim]);
  }
  return both;
}

Shape joint_shape(const std::vector<ShapeRef>& shapes) {
  Shape joint;
  for (const ShapeRef shape : shapes) {
    std::optional<Shape> wider = broadcast_together(joint, shape);
    if (!wider) throw Error("cannot broadcast {} with {}", to_string(joint), to_string(shape));
    joint = std::move(*wider);
  }
  return joint;
}

bool has_same_tiles(ShapeRef from, ShapeRef to) {
  const auto side = [](ShapeRef shape, size_t from_end) {
    return from_end <= shape.size() ? shape[shape.size() - from_end] : 1;
  };
  return side(from, 1) == side(to, 1) &&
         (side(from, 2) == side(to, 2) || (side(from, 2) % kTileSide == 0 && side(to, 2) % kTileSide == 0));
}

SteppedRange resolve_range(int64_t size, int64_t begin, int64_t end, int64_t step) {
  step = std::clamp(step, -size, size);
  const int64_t lowest = step > 0 ? 0 : -1;
  const auto within = [&](int64_t place) {
    return std::clamp(place < 0 ? place + size : place, lowest, size + lowest);
  };
  const int64_t span = step > 0 ? within(end) - within(begin) : within(begin) - within(end);
  return {within(begin), span > 0 ? ceil_div(span, std::abs(step)) : 0, step};
}

void expect_rank(std::string_view what, ShapeRef shape, int64_t rank) {
  if (std::ssize(shape) != rank) throw Error("needs {} of rank {}, but it is {}", what, rank, to_string(shape));
}

void expect_shape(std::string_view what, ShapeRef shape, const Shape& expected) {
  if (!std::ranges::equal(shape, expected))
    throw Error("needs {} of shape {}, but it is {}", what, to_string(expected), to_string(shape));
}

void expect_one_each(const std::vector<ShapeRef>& operands, int64_t count) {
  for (const ShapeRef operand : std::span(operands).subspan(1)) {
    if (volume(operand) != count)
      throw Error("needs {} elements in each operand after the first, but one is {}", count, to_string(operand));
  }
}

}  // namespace tensim::kernels
