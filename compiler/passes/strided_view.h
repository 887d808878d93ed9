// Where the elements of a tensor lie in an earlier one, past the reshapes, permutes and slices between them.
#pragma once

#include "compiler/dialects/dialects.h"

namespace tensim::compiler {

// A run of `size` elements, `stride` apart in some earlier tensor. A tensor is a list of them, outermost first.
struct Run {
  int64_t size = 1;
  int64_t stride = 1;
  bool operator==(const Run&) const = default;
};
using Runs = SmallVector<Run>;

// As few runs as give the same elements.
Runs merged(ArrayRef<Run> runs);
// Those of each dimension. Unset if a dimension of `shape` ends inside a run.
std::optional<SmallVector<Runs>> runs_by_dim(Runs runs, DimsRef shape);

struct StridedView {
  Value source;
  int64_t offset = 0;
  Runs runs;
};

inline bool is_strided_read(Operation* op) {
  return llvm::isa_and_present<ttir::ReshapeOp, ttir::PermuteOp, ttir::SliceOp>(op);
}

// How far back a search for views goes, in ops.
inline constexpr size_t kLongestChain = 10;

// For a chain of such ops, given from last to first. Unset if its result is no list of runs.
std::optional<StridedView> view_through(ArrayRef<Operation*> chain);
// One for each tensor along the chain that makes `value`, the nearest first.
SmallVector<StridedView> views_of(Value value);

}  // namespace tensim::compiler
