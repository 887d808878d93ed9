// Verifiers of the ops that make tensors, and of those that have no TTNN call of their own.

#include "compiler/dialects/verifiers.h"

namespace tensim::compiler {
namespace {

DimsRef result_shape(Operation* op) { return shape_of(op->getResult(0)); }

LogicalResult expect_size_along(Operation* op, int64_t dim, int64_t size) {
  Dims expected(input_shape(op));
  expected[axis(dim, std::ssize(expected))] = size;
  return expect_moved(op, expected);
}

bool is_count(int64_t value, int64_t least) { return value >= least && value <= kMaxDimension; }

}  // namespace

LogicalResult verify_constant(Operation* op, mlir::ElementsAttr value) {
  const mlir::ShapedType type = value.getShapedType();
  if (!isa<mlir::DenseIntOrFPElementsAttr, mlir::DenseResourceElementsAttr>(value) || !is_bounded_tensor(type) ||
      !type.getElementType().isIntOrFloat() || type.getElementTypeBitWidth() > 64) {
    return op->emitOpError() << "needs a dense or dense_resource tensor of numbers as its value";
  }
  // One element may stand for all.
  return type.getNumElements() == 1 && isa<mlir::DenseElementsAttr>(value) ? success()
                                                                           : expect_result(op, type.getShape());
}

LogicalResult verify_arange(Operation* op, int64_t start, int64_t end, int64_t step, int64_t dim) {
  const DimsRef shape = result_shape(op);
  if (!is_axis(dim, std::ssize(shape))) return op->emitOpError() << "has no dimension " << dim << " to count along";
  const auto fits = [](int64_t value) { return llvm::isInt<33>(value); };
  if (step == 0 || !fits(start) || !fits(end) || !fits(step)) {
    return op->emitOpError() << "needs bounds that fit in 32 bits, and a step other than 0";
  }
  const int64_t count = llvm::divideCeilSigned(end - start, step);
  if (count == shape[axis(dim, std::ssize(shape))]) return success();
  return op->emitOpError() << "counts " << count << " values, but its result is " << shape_text(shape);
}

LogicalResult verify_bitcast_convert(Operation* op) {
  const Type from = element_of(op->getOperand(0));
  const Type to = element_of(op->getResult(0));
  const unsigned width = to.getIntOrFloatBitWidth();
  if (from == to || (from.getIntOrFloatBitWidth() == width && width <= 32 && !from.isF16() && !to.isF16()))
    return verify_same_shape(op);
  return op->emitOpError() << "is modelled only between types of one width, up to 32 bits and other than f16";
}

LogicalResult verify_slice_dynamic(ttir::SliceDynamicOp op) {
  const int64_t rank = rank_of(op.getInput());
  if (failed(expect_shape(op, "begins", op.getBegins(), rank)) ||
      failed(expect_shape(op, "ends", op.getEnds(), rank)) || failed(expect_rank(op, "a result", op, rank))) {
    return failure();
  }
  const Dims steps = op.getStep() ? Dims(op.getStepAttr().asArrayRef()) : Dims(rank, 1);
  if (std::ssize(steps) != rank) return op.emitOpError() << "needs a step for each dimension";
  for (auto [size, taken, step] : llvm::zip_equal(input_shape(op), result_shape(op), steps)) {
    if (!is_count(step, 1) || (taken - 1) * step >= size) {
      return op.emitOpError() << "cannot take " << taken << " of " << size << " elements with a step of " << step;
    }
  }
  return expect_moved(op, result_shape(op));
}

LogicalResult verify_index(ttir::IndexOp op) {
  if (failed(expect_axis(op, op.getDim()))) return failure();
  if (op.getStep() == 0) return op.emitOpError() << "needs a step other than 0";
  const int64_t size = input_shape(op)[axis(op.getDim(), rank_of(op.getInput()))];
  return expect_size_along(op, op.getDim(), resolve_range(size, op.getBegin(), op.getEnd(), op.getStep()).count);
}

LogicalResult verify_index_select(ttir::IndexSelectOp op) {
  if (failed(expect_axis(op, op.getDim()))) return failure();
  const int64_t size = input_shape(op)[axis(op.getDim(), rank_of(op.getInput()))];
  const int64_t stride = op.getStride() == 0 ? size : op.getStride();
  if (!is_count(op.getBegin(), 0) || !is_count(op.getLength(), 1) || !is_count(stride, op.getLength()) ||
      op.getBegin() + op.getLength() > size) {
    return op.emitOpError() << "needs its first run within the " << size << " elements, and runs that do not overlap";
  }
  const int64_t rest = size - op.getBegin();
  return expect_size_along(op, op.getDim(), rest / stride * op.getLength() + std::min(rest % stride, op.getLength()));
}

LogicalResult verify_transpose(ttir::TransposeOp op) {
  if (failed(expect_axis(op, op.getDim0())) || failed(expect_axis(op, op.getDim1()))) return failure();
  Dims expected(input_shape(op));
  const int64_t rank = std::ssize(expected);
  std::swap(expected[axis(op.getDim0(), rank)], expected[axis(op.getDim1(), rank)]);
  return expect_moved(op, expected);
}

LogicalResult verify_repeat_interleave(ttir::RepeatInterleaveOp op) {
  if (failed(expect_axis(op, op.getDim()))) return failure();
  if (!is_count(op.getRepeats(), 1)) return op.emitOpError() << "needs a positive number of repeats";
  const int64_t size = input_shape(op)[axis(op.getDim(), rank_of(op.getInput()))];
  return expect_size_along(op, op.getDim(), size * op.getRepeats());
}

LogicalResult verify_reverse(ttir::ReverseOp op) {
  const int64_t rank = rank_of(op.getInput());
  if (are_distinct_axes(reduced_axes(op.getDimensions(), rank), rank)) return expect_moved(op, input_shape(op));
  return op.emitOpError() << "must name different dimensions of " << shape_text(input_shape(op));
}

LogicalResult verify_dot_general(ttir::DotGeneralOp op) {
  const DimsRef lhs = shape_of(op.getLhs());
  const DimsRef rhs = shape_of(op.getRhs());
  const Dims lhs_named = join({op.getBatchDimsLhs(), op.getContractDimsLhs()});
  const Dims rhs_named = join({op.getBatchDimsRhs(), op.getContractDimsRhs()});
  if (!are_distinct_axes(lhs_named, std::ssize(lhs)) || !are_distinct_axes(rhs_named, std::ssize(rhs)) ||
      op.getBatchDimsLhs().size() != op.getBatchDimsRhs().size() || pick(lhs, lhs_named) != pick(rhs, rhs_named)) {
    return op.emitOpError() << "needs batch and contracting dimensions that pair up between " << shape_text(lhs)
                            << " and " << shape_text(rhs);
  }
  const Dims expected = join({pick(lhs, op.getBatchDimsLhs()), pick(lhs, other_axes(std::ssize(lhs), lhs_named)),
                              pick(rhs, other_axes(std::ssize(rhs), rhs_named))});
  return expected.empty() && volume(shape_of(op)) == 1 ? success() : expect_result(op, expected);
}

LogicalResult verify_global_pool(Operation* op) {
  if (failed(expect_rank(op, "an NHWC image", op->getOperand(0), 4))) return failure();
  const DimsRef image = shape_of(op->getOperand(0));
  return expect_result(op, {image[0], 1, 1, image[3]});
}

}  // namespace tensim::compiler
