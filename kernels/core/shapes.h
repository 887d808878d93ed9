// Arithmetic on shapes, which the ops' shape rules are written in. What does not fit throws an Error that says why.
#pragma once

#include <span>

#include "kernels/core/tensor_spec.h"

namespace tensim::kernels {

using ShapeRef = std::span<const int64_t>;

// No dimension is longer.
inline constexpr int64_t kLongestDimension = (int64_t{1} << 31) - 1;

inline Shape copy_of(ShapeRef shape) { return {shape.begin(), shape.end()}; }
inline std::string to_string(ShapeRef shape) { return to_string(copy_of(shape)); }

int64_t volume(ShapeRef shape);
// With `filler` in front, up to that rank.
Shape with_rank(Shape shape, size_t rank, int64_t filler = 1);

// A dimension that may count from the end, as one that counts from the outermost.
int axis_of(ShapeRef shape, int64_t dim);

// By NumPy's rule. Unset if the two do not broadcast.
std::optional<Shape> broadcast_together(ShapeRef a, ShapeRef b);
// The same for any number of them.
Shape joint_shape(const std::vector<ShapeRef>& shapes);

// Whether the tiles of one shape are also those of the other.
bool has_same_tiles(ShapeRef from, ShapeRef to);

// The elements that Python's begin:end:step takes from `size`.
struct SteppedRange {
  int64_t first = 0;
  int64_t count = 0;
  int64_t step = 1;
};
SteppedRange resolve_range(int64_t size, int64_t begin, int64_t end, int64_t step);

// `what` is "a cache".
void expect_rank(std::string_view what, ShapeRef shape, int64_t rank);
void expect_shape(std::string_view what, ShapeRef shape, const Shape& expected);
// For the operands after the first, such as a norm's weight and bias.
void expect_one_each(const std::vector<ShapeRef>& operands, int64_t count);

}  // namespace tensim::kernels
