// Models unfold patches and merge neighbouring pixels in many small steps, often with a last dimension of two elements.
// Where those steps only reorder one tensor, a single permute does the same.
#include "compiler/fusions/fuser.h"
#include "compiler/passes/strided_view.h"

namespace tensim::compiler {
namespace {

// The permute of a reshaped tensor that a view is.
struct Reordering {
  Value source;
  Dims shape;
  Dims order;

  [[nodiscard]] int64_t shortest_row() const { return std::min(shape.back(), shape[order.back()]); }
};

// Unset unless the view has each element of its source once.
std::optional<Reordering> as_reordering(const StridedView& view) {
  constexpr size_t kMostDimensions = 6;
  if (view.offset != 0 || view.runs.empty() || view.runs.size() > kMostDimensions) return std::nullopt;
  Dims by_stride = other_axes(std::ssize(view.runs));
  llvm::sort(by_stride, [&](int64_t a, int64_t b) { return view.runs[a].stride > view.runs[b].stride; });
  Reordering found{view.source, {}, inverse(by_stride)};
  int64_t left = volume(shape_of(view.source));
  for (const int64_t index : by_stride) {
    const Run run = view.runs[index];
    if (run.size * run.stride != left) return std::nullopt;
    found.shape.push_back(run.size);
    left = run.stride;
  }
  return left == 1 ? std::optional(found) : std::nullopt;
}

Value build(const Reordering& reordering, Value replaced, GraphBuilder& graph) {
  return graph.reshape(graph.permute(graph.reshape(reordering.source, reordering.shape), reordering.order),
                       shape_of(replaced));
}

// Back through reshapes to an earlier permute.
Value merge_permutes(ttir::PermuteOp op, Fusion& fusion) {
  SmallVector<Operation*> chain = {op};
  int64_t shortest_row = shape_of(op).back();
  std::optional<Reordering> longest;
  for (Operation* earlier = op.getInput().getDefiningOp();
       llvm::isa_and_present<ttir::ReshapeOp, ttir::PermuteOp>(earlier) && earlier->hasOneUse();
       earlier = earlier->getOperand(0).getDefiningOp()) {
    if (rank_of(earlier->getResult(0)) == 0 || chain.size() == kLongestChain) break;
    chain.push_back(earlier);
    shortest_row = std::min(shortest_row, shape_of(earlier->getResult(0)).back());
    if (!isa<ttir::PermuteOp>(earlier)) continue;
    const std::optional<StridedView> view = view_through(chain);
    const std::optional<Reordering> merged = view ? as_reordering(*view) : std::nullopt;
    if (merged && merged->shortest_row() >= shortest_row) longest = merged;
  }
  return longest && !is_constant(op) && fusion.allowed() ? build(*longest, op, fusion) : nullptr;
}

// Unset if the offsets are not those of nested loops.
std::optional<Runs> runs_of(Dims offsets) {
  Runs runs;
  while (offsets.size() > 1) {
    Run run{2, offsets[1] - offsets[0]};
    while (run.size < std::ssize(offsets) && offsets[run.size] - offsets[run.size - 1] == run.stride) ++run.size;
    if (std::ssize(offsets) % run.size != 0) return std::nullopt;
    Dims firsts;
    for (const auto [index, offset] : llvm::enumerate(offsets)) {
      const int64_t step = static_cast<int64_t>(index) % run.size;
      if (step == 0) firsts.push_back(offset);
      if (offset != firsts.back() + step * run.stride) return std::nullopt;
    }
    runs.insert(runs.begin(), run);
    offsets = firsts;
  }
  return runs;
}

// The concat as a view, if its other operands are `first` at other offsets.
std::optional<StridedView> joined_view(ttir::ConcatOp op, const StridedView& first) {
  Dims offsets;
  for (const Value operand : op->getOperands()) {
    const SmallVector<StridedView> views = views_of(operand);
    const auto alike = llvm::find_if(
        views, [&](const StridedView& view) { return view.source == first.source && view.runs == first.runs; });
    if (alike == views.end()) return std::nullopt;
    offsets.push_back(alike->offset);
  }
  const std::optional<Runs> between = runs_of(offsets);
  const std::optional<SmallVector<Runs>> by_dim = runs_by_dim(first.runs, shape_of(op->getOperand(0)));
  if (!between || !by_dim) return std::nullopt;
  Runs runs;
  for (const auto [dim, own] : llvm::enumerate(*by_dim)) {
    if (static_cast<int64_t>(dim) == axis(op.getDim(), rank_of(op))) runs.append(*between);
    runs.append(own);
  }
  return StridedView{first.source, first.offset, merged(runs)};
}

// Strided slices that are joined again, as in Swin's patch merging and YOLOv5's Focus.
Value merge_slices(ttir::ConcatOp op, Fusion& fusion) {
  const SmallVector<StridedView> views = views_of(op->getOperand(0));
  for (const StridedView& first : llvm::reverse(views)) {
    const std::optional<StridedView> view = joined_view(op, first);
    const std::optional<Reordering> merged = view ? as_reordering(*view) : std::nullopt;
    if (merged && merged->shortest_row() >= std::min(shape_of(op->getOperand(0)).back(), kernels::kTileSide))
      return !is_constant(op) && fusion.allowed() ? build(*merged, op, fusion) : nullptr;
  }
  return nullptr;
}

// A softmax goes after the permute that puts its dimension last. It is fastest there, and no longer keeps permutes
// apart.
Value permute_before_softmax(ttir::PermuteOp op, Fusion& fusion) {
  auto softmax = op.getInput().getDefiningOp<ttir::SoftmaxOp>();
  const int64_t last = rank_of(op) - 1;
  if (!softmax || !softmax->hasOneUse() || op.getPermutation().back() == last ||
      op.getPermutation().back() != axis(softmax.getDimension(), rank_of(op))) {
    return nullptr;
  }
  fusion.name_after(softmax);
  if (!fusion.allowed()) return nullptr;
  return fusion.make<ttir::SoftmaxOp>(op.getType(), fusion.permute(softmax.getInput(), op.getPermutation()), last,
                                      softmax.getNumericStable());
}

}  // namespace

LogicalResult merge_moves(FuncOp function, const Target& target) {
  return Fuser(function, target)
      .add("one-permute", merge_permutes)
      .add("one-permute", merge_slices)
      .add("one-permute", permute_before_softmax)
      .with_canonicalization()
      .apply();
}

}  // namespace tensim::compiler
