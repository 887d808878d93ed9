// Verifiers of the elementwise, creation and shape ops.
#include "compiler/dialects/verifiers.h"

namespace tensim::compiler {
namespace {

DimsRef input_shape(Operation* op) { return shape_of(op->getOperand(0)); }
DimsRef result_shape(Operation* op) { return shape_of(op->getResult(0)); }

// For the ops that only move elements.
LogicalResult expect_moved(Operation* op, DimsRef expected) {
  const Type element = element_of(op->getOperand(0));
  if (element == element_of(op->getResult(0))) return expect_result(op, expected);
  return op->emitOpError() << "cannot change the element type from " << element << "; use ttir.typecast";
}

LogicalResult expect_size_along(Operation* op, int64_t dim, int64_t size) {
  Dims expected(input_shape(op));
  expected[axis(dim, std::ssize(expected))] = size;
  return expect_moved(op, expected);
}

bool is_count(int64_t value, int64_t least) { return value >= least && value <= kMaxDimension; }

}  // namespace

LogicalResult expect_shape(Operation* op, StringRef what, Value value, DimsRef expected) {
  if (shape_of(value) == expected) return success();
  return op->emitOpError() << "needs " << what << " of shape " << shape_text(expected) << ", but it is "
                           << shape_text(shape_of(value));
}

LogicalResult expect_result(Operation* op, DimsRef expected) {
  return expect_shape(op, "a result", op->getResult(0), expected);
}

LogicalResult expect_rank(Operation* op, StringRef what, Value value, int64_t rank) {
  if (rank_of(value) == rank) return success();
  return op->emitOpError() << "needs " << what << " of rank " << rank << ", but it is " << shape_text(shape_of(value));
}

LogicalResult expect_axis(Operation* op, int64_t dim) {
  if (is_axis(dim, std::ssize(input_shape(op)))) return success();
  return op->emitOpError() << "names dimension " << dim << ", but its input is " << shape_text(input_shape(op));
}

LogicalResult verify_same_shape(Operation* op) { return expect_result(op, input_shape(op)); }

LogicalResult verify_along(Operation* op, int64_t dim) {
  return failed(expect_axis(op, dim)) ? failure() : verify_same_shape(op);
}

LogicalResult verify_elementwise(Operation* op, unsigned operands) {
  if (op->getNumOperands() != operands) return op->emitOpError() << "needs " << operands << " tensor operands";
  Dims joint;
  for (const Value operand : op->getOperands()) {
    const std::optional<Dims> wider = broadcast_shape(joint, shape_of(operand));
    if (!wider) {
      return op->emitOpError() << "cannot broadcast " << shape_text(joint) << " with " << shape_text(shape_of(operand));
    }
    joint = *wider;
  }
  return expect_result(op, joint);
}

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

LogicalResult verify_bitcast(Operation* op) {
  const auto is_word = [](Value value) { return element_of(value).isF32() || element_of(value).isInteger(32); };
  if (is_word(op->getOperand(0)) && is_word(op->getResult(0))) return verify_same_shape(op);
  return op->emitOpError() << "needs an input and a result of 32 bits";
}

LogicalResult verify_bitcast_convert(Operation* op) {
  const Type from = element_of(op->getOperand(0));
  const Type to = element_of(op->getResult(0));
  const unsigned width = to.getIntOrFloatBitWidth();
  if (from == to || (from.getIntOrFloatBitWidth() == width && width <= 32 && !from.isF16() && !to.isF16()))
    return verify_same_shape(op);
  return op->emitOpError() << "is modelled only between types of one width, up to 32 bits and other than f16";
}

LogicalResult verify_reshape(Operation* op) {
  if (volume(input_shape(op)) == volume(result_shape(op))) return expect_moved(op, result_shape(op));
  return op->emitOpError() << "cannot make " << shape_text(result_shape(op)) << " from " << shape_text(input_shape(op))
                           << ": the numbers of elements differ";
}

LogicalResult verify_permute(Operation* op, DimsRef permutation) {
  const DimsRef shape = input_shape(op);
  if (permutation.size() != shape.size() || !are_distinct_axes(permutation, std::ssize(shape))) {
    return op->emitOpError() << "must name each dimension of " << shape_text(shape) << " once";
  }
  return expect_moved(op, pick(shape, permutation));
}

LogicalResult verify_concat(Operation* op, int64_t dim) {
  if (op->getNumOperands() == 0) return op->emitOpError() << "needs at least one input";
  if (failed(expect_axis(op, dim))) return failure();
  Dims part(input_shape(op));
  const int64_t along = axis(dim, std::ssize(part));
  int64_t total = 0;
  for (const Value input : op->getOperands()) {
    if (failed(expect_rank(op, "an input", input, std::ssize(part)))) return failure();
    part[along] = shape_of(input)[along];
    if (failed(expect_shape(op, "an input", input, part))) return failure();
    total += part[along];
  }
  return expect_size_along(op, dim, total);
}

LogicalResult verify_repeat(Operation* op) {
  const DimsRef to = result_shape(op);
  const Dims from = with_rank(input_shape(op), std::ssize(to));
  if (llvm::equal(from, to, [](int64_t once, int64_t all) { return all % once == 0; })) return expect_moved(op, to);
  return op->emitOpError() << "cannot repeat " << shape_text(from) << " to make " << shape_text(to);
}

LogicalResult verify_broadcast(Operation* op) {
  if (broadcasts_to(input_shape(op), result_shape(op))) return expect_moved(op, result_shape(op));
  return op->emitOpError() << "cannot broadcast " << shape_text(input_shape(op)) << " to "
                           << shape_text(result_shape(op));
}

LogicalResult verify_pad(Operation* op, DimsRef padding) {
  Dims expected(input_shape(op));
  if (padding.size() != 2 * expected.size() || !llvm::all_of(padding, [](int64_t size) { return is_count(size, 0); })) {
    return op->emitOpError() << "needs two paddings for each dimension, none of them negative";
  }
  for (size_t place = 0; place < padding.size(); ++place) expected[place / 2] += padding[place];
  return expect_moved(op, expected);
}

LogicalResult verify_slice(Operation* op, DimsRef begins, DimsRef ends, DimsRef steps) {
  Dims expected(input_shape(op));
  if (!llvm::all_equal({expected.size(), begins.size(), ends.size(), steps.size()}) || llvm::is_contained(steps, 0)) {
    return op->emitOpError() << "needs a begin, an end and a step other than 0 for each dimension of "
                             << shape_text(expected);
  }
  for (auto [size, begin, end, step] : llvm::zip_equal(expected, begins, ends, steps)) {
    size = resolve_range(size, begin, end, step).count;
  }
  return expect_moved(op, expected);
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

}  // namespace tensim::compiler
