// Arithmetic on shapes, and short names for what is asked of tensor values.
#pragma once

#include <optional>
#include <string>

#include "compiler/dialects/mlir.h"
#include "kernels/core/shapes.h"

namespace tensim::compiler {

inline constexpr int64_t kMaxRank = 8;
inline constexpr int64_t kMaxDimension = kernels::kLongestDimension;
inline constexpr int64_t kMaxElements = int64_t{1} << 36;

using Dims = SmallVector<int64_t, kMaxRank>;
using DimsRef = ArrayRef<int64_t>;

// Static, not empty, and within kMaxDimension and kMaxElements, so that sizes in bytes cannot overflow.
bool is_bounded_tensor(Type type);

inline RankedTensorType type_of(Value value) { return cast<RankedTensorType>(value.getType()); }
inline DimsRef shape_of(Value value) { return type_of(value).getShape(); }
inline int64_t rank_of(Value value) { return type_of(value).getRank(); }
inline Type element_of(Value value) { return type_of(value).getElementType(); }

// Stops growing just past kMaxElements.
int64_t volume(DimsRef shape);
// With the last two dimensions rounded up to whole tiles.
int64_t tiled_volume(DimsRef shape);
// Whether a reshape moves nothing.
inline bool is_view(DimsRef from, DimsRef to) { return kernels::has_same_tiles(from, to); }

// Dimensions may count from the end.
inline bool is_axis(int64_t dim, int64_t rank) { return dim >= -rank && dim < rank; }
inline int64_t axis(int64_t dim, int64_t rank) { return dim < 0 ? dim + rank : dim; }

// 0 to rank - 1, less those `taken`.
Dims other_axes(int64_t rank, DimsRef taken = {});
// Whether all are different, and from 0 to rank - 1.
bool are_distinct_axes(DimsRef axes, int64_t rank);
// The dimensions that a reduction's `dim_arg` names, in order.
Dims reduced_axes(std::optional<DimsRef> dims, int64_t rank);

// Element i of the result is values[places[i]].
Dims pick(DimsRef values, DimsRef places);
Dims inverse(DimsRef permutation);
Dims join(std::initializer_list<DimsRef> parts);
// With ones in front.
Dims with_rank(DimsRef shape, int64_t rank);
// By NumPy's rule.
std::optional<Dims> broadcast_shape(DimsRef a, DimsRef b);
bool broadcasts_to(DimsRef from, DimsRef to);

using Range = kernels::SteppedRange;
using kernels::resolve_range;

// "32x1x2048"
std::string shape_text(DimsRef shape);

}  // namespace tensim::compiler
