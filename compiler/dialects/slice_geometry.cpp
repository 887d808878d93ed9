// Describes StableHLO's gather and scatter.
#include "compiler/dialects/geometry.h"
#include "compiler/dialects/verifiers.h"

namespace tensim::compiler {
namespace {

// Everything but the sizes.
template <typename Op>
FailureOr<IndexedSlices> read_dimension_numbers(Op op, Value slices_tensor) {
  const DimsRef operand = shape_of(op.getInput());
  const DimsRef indices = shape_of(op.getIndices());
  const int64_t rank = std::ssize(operand);
  const int64_t vector_dim = op.getIndexVectorDim();
  const Dims dropped = join({op.getCollapsedSliceDims(), op.getOperandBatchingDims()});
  IndexedSlices slices{.kept = other_axes(rank, dropped),
                       .offset_dims = Dims(op.getOffsetDims()),
                       .batch = pick(indices, other_axes(std::ssize(indices), vector_dim)),
                       .indexed = Dims(op.getStartIndexMap()),
                       .batching = Dims(op.getOperandBatchingDims()),
                       .index_vector_dim = vector_dim};
  for (const int64_t dim : op.getStartIndicesBatchingDims()) {
    slices.batching_dims.push_back(dim > vector_dim ? dim - 1 : dim);
  }
  const bool consistent = vector_dim >= 0 && vector_dim <= std::ssize(indices) &&
                          std::ssize(slices.indexed) == (vector_dim < std::ssize(indices) ? indices[vector_dim] : 1) &&
                          are_distinct_axes(dropped, rank) &&
                          are_distinct_axes(join({slices.indexed, slices.batching}), rank) &&
                          are_distinct_axes(slices.batching_dims, std::ssize(slices.batch)) &&
                          pick(operand, slices.batching) == pick(slices.batch, slices.batching_dims) &&
                          slices.offset_dims.size() == slices.kept.size() && llvm::is_sorted(slices.offset_dims) &&
                          rank_of(slices_tensor) == std::ssize(slices.batch) + std::ssize(slices.kept) &&
                          are_distinct_axes(slices.offset_dims, rank_of(slices_tensor));
  if (consistent) return slices;
  return op.emitOpError() << "has dimension numbers that do not fit an operand of " << shape_text(operand)
                          << ", indices of " << shape_text(indices) << " and slices of "
                          << shape_text(shape_of(slices_tensor));
}

LogicalResult expect_slices(Operation* op, const IndexedSlices& slices, Value slices_tensor) {
  const DimsRef operand = shape_of(op->getOperand(0));
  const auto within = [](int64_t size, int64_t whole) { return size >= 1 && size <= whole; };
  if (!llvm::equal(slices.sizes, operand, within) || volume(pick(slices.sizes, slices.kept)) != volume(slices.sizes)) {
    return op->emitOpError() << "needs slices that lie within " << shape_text(operand)
                             << ", and are 1 wide where collapsed";
  }
  const Dims places = join({other_axes(rank_of(slices_tensor), slices.offset_dims), slices.offset_dims});
  const Dims expected = pick(join({slices.batch, pick(slices.sizes, slices.kept)}), inverse(places));
  return expect_shape(op, "slices", slices_tensor, expected);
}

}  // namespace

FailureOr<IndexedSlices> describe_slices(ttir::GatherOp op) {
  FailureOr<IndexedSlices> slices = read_dimension_numbers(op, op.getResult());
  if (failed(slices)) return failure();
  slices->sizes = Dims(op.getSliceSizes());
  if (failed(expect_slices(op, *slices, op.getResult()))) return failure();
  return slices;
}

FailureOr<IndexedSlices> describe_slices(ttir::ScatterSlicesOp op) {
  FailureOr<IndexedSlices> slices = read_dimension_numbers(op, op.getUpdates());
  if (failed(slices)) return failure();
  slices->sizes.assign(rank_of(op.getInput()), 1);
  for (auto [dim, place] : llvm::zip_equal(slices->kept, slices->offset_dims)) {
    slices->sizes[dim] = shape_of(op.getUpdates())[place];
  }
  if (failed(expect_slices(op, *slices, op.getUpdates())) || failed(verify_same_shape(op))) return failure();
  return slices;
}

}  // namespace tensim::compiler
