// Describes indexing by a list of tensors, as NumPy and PyTorch have it.
#include "compiler/dialects/geometry.h"
#include "compiler/dialects/verifiers.h"

namespace tensim::compiler {
namespace {

template <typename Op>
FailureOr<TensorIndexing> read_indices(Op op) {
  const DimsRef operand = shape_of(op.getInput());
  const DimsRef dims = op.getDims();
  if (dims.empty() || dims.size() != op.getIndices().size() || !llvm::is_sorted(dims) ||
      !are_distinct_axes(dims, std::ssize(operand))) {
    return op.emitOpError() << "needs dims to name a dimension of " << shape_text(operand)
                            << " for each tensor of indices, in order";
  }
  if (!llvm::all_of(op.getFromEnd().value_or(DimsRef()), [&](int64_t dim) { return llvm::is_contained(dims, dim); }))
    return op.emitOpError() << "needs from_end to list some of its dims";
  TensorIndexing indexing;
  for (const Value indices : op.getIndices()) {
    const std::optional<Dims> joint = broadcast_shape(indexing.batch, shape_of(indices));
    if (!joint) {
      return op.emitOpError() << "cannot broadcast indices of " << shape_text(indexing.batch) << " with those of "
                              << shape_text(shape_of(indices));
    }
    indexing.batch = *joint;
  }
  const bool stand_together = dims.back() - dims.front() + 1 == std::ssize(dims);
  indexing.place = stand_together ? dims.front() : 0;
  indexing.selected = pick(operand, other_axes(std::ssize(operand), dims));
  indexing.selected.insert(indexing.selected.begin() + indexing.place, indexing.batch.begin(), indexing.batch.end());
  return indexing;
}

}  // namespace

FailureOr<TensorIndexing> describe_indexing(ttir::IndexTensorOp op) {
  FailureOr<TensorIndexing> indexing = read_indices(op);
  if (failed(indexing) || failed(expect_result(op, indexing->selected))) return failure();
  if (element_of(op) != element_of(op.getInput())) return op.emitOpError() << "needs a result of its input's elements";
  return indexing;
}

FailureOr<TensorIndexing> describe_indexing(ttir::IndexPutOp op) {
  FailureOr<TensorIndexing> indexing = read_indices(op);
  if (failed(indexing)) return failure();
  if (op.getType() != op.getInput().getType()) return op.emitOpError() << "needs a result of its input's type";
  if (!is_bounded_tensor(op.getType().clone(indexing->selected)) ||
      !broadcasts_to(shape_of(op.getValues()), indexing->selected)) {
    return op.emitOpError() << "cannot spread values of " << shape_text(shape_of(op.getValues())) << " over the "
                            << shape_text(indexing->selected) << " elements that its indices select";
  }
  if (!llvm::is_contained({"sum", "prod", "max", "min"}, op.getReduce().value_or("sum")))
    return op.emitOpError() << "needs reduce to be sum, prod, max or min";
  return indexing;
}

}  // namespace tensim::compiler
