#include "compiler/passes/strided_view.h"

namespace tensim::compiler {

Runs merged(ArrayRef<Run> runs) {
  Runs fewest;
  for (Run run : runs) {
    if (run.size == 1) continue;
    if (!fewest.empty() && fewest.back().stride == run.size * run.stride) run.size *= fewest.pop_back_val().size;
    fewest.push_back(run);
  }
  return fewest;
}

std::optional<SmallVector<Runs>> runs_by_dim(Runs runs, DimsRef shape) {
  SmallVector<Runs> by_dim(shape.size());
  for (auto [size, taken] : llvm::reverse(llvm::zip_equal(shape, by_dim))) {
    for (int64_t wanted = size; wanted > 1;) {
      Run& inner = runs.back();
      const int64_t count = std::min(wanted, inner.size);
      if (wanted % count != 0 || inner.size % count != 0) return std::nullopt;
      taken.insert(taken.begin(), {count, inner.stride});
      wanted /= count;
      inner = {inner.size / count, inner.stride * count};
      if (inner.size == 1) runs.pop_back();
    }
  }
  return by_dim;
}

std::optional<StridedView> view_through(ArrayRef<Operation*> chain) {
  const Value source = chain.back()->getOperand(0);
  StridedView view{source, 0, merged(Run{volume(shape_of(source)), 1})};
  for (Operation* op : llvm::reverse(chain)) {
    if (isa<ttir::ReshapeOp>(op)) continue;
    const DimsRef shape = shape_of(op->getOperand(0));
    std::optional<SmallVector<Runs>> by_dim = runs_by_dim(view.runs, shape);
    if (!by_dim) return std::nullopt;
    auto permute = dyn_cast<ttir::PermuteOp>(op);
    auto slice = dyn_cast<ttir::SliceOp>(op);
    Runs runs;
    for (const int64_t dim : permute ? Dims(permute.getPermutation()) : other_axes(std::ssize(shape))) {
      Runs& own = (*by_dim)[dim];
      if (slice && slice.getStep()[dim] < 1) return std::nullopt;
      if (slice && shape_of(slice)[dim] != shape[dim]) {
        if (own.size() != 1 || slice.getBegins()[dim] < 0) return std::nullopt;
        view.offset += slice.getBegins()[dim] * own[0].stride;
        own[0] = {shape_of(slice)[dim], own[0].stride * slice.getStep()[dim]};
      }
      runs.append(own);
    }
    view.runs = merged(runs);
  }
  return view;
}

SmallVector<StridedView> views_of(Value value) {
  SmallVector<StridedView> views;
  SmallVector<Operation*> chain;
  for (Operation* op = value.getDefiningOp(); is_strided_read(op) && chain.size() < kLongestChain;
       op = op->getOperand(0).getDefiningOp()) {
    chain.push_back(op);
    if (std::optional<StridedView> view = view_through(chain)) views.push_back(std::move(*view));
  }
  return views;
}

}  // namespace tensim::compiler
