// Verifiers of the matmuls, reductions, norms and image ops.
#include "compiler/dialects/verifiers.h"

namespace tensim::compiler {
namespace {

// For the operands after the first, such as a norm's weight and bias.
LogicalResult expect_one_each(Operation* op, int64_t count) {
  for (const Value operand : op->getOperands().drop_front()) {
    if (volume(shape_of(operand)) == count) continue;
    return op->emitOpError() << "needs " << count << " elements in each operand after the first, but one is "
                             << shape_text(shape_of(operand));
  }
  return verify_same_shape(op);
}

}  // namespace

LogicalResult verify_matmul(Operation* op, bool transpose_a, bool transpose_b) {
  Dims a(shape_of(op->getOperand(0)));
  Dims b(shape_of(op->getOperand(1)));
  if (a.empty() || b.empty()) return op->emitOpError() << "cannot multiply scalars; use ttir.multiply";
  if (transpose_a && a.size() > 1) std::swap(a.back(), a[a.size() - 2]);
  if (transpose_b && b.size() > 1) std::swap(b.back(), b[b.size() - 2]);
  const auto batch = [](DimsRef shape) { return shape.drop_back(std::min<size_t>(shape.size(), 2)); };
  std::optional<Dims> expected = broadcast_shape(batch(a), batch(b));
  if (!expected || a.back() != b[batch(b).size()]) {
    return op->emitOpError() << "cannot multiply " << shape_text(a) << " by " << shape_text(b);
  }
  if (a.size() > 1) expected->push_back(a[a.size() - 2]);
  if (b.size() > 1) expected->push_back(b.back());
  if (op->getNumOperands() > 2) {
    const DimsRef bias = shape_of(op->getOperand(2));
    const std::optional<Dims> with_bias = broadcast_shape(*expected, bias);
    if (!with_bias) {
      return op->emitOpError() << "cannot add a bias of " << shape_text(bias) << " to " << shape_text(*expected);
    }
    // Versions differ on whether a bias's leading ones reach the result.
    if (volume(*with_bias) == volume(*expected) && shape_of(op->getResult(0)) == DimsRef(*expected)) return success();
    return expect_result(op, *with_bias);
  }
  const bool is_scalar = expected->empty() && volume(shape_of(op->getResult(0))) == 1;
  return is_scalar ? success() : expect_result(op, *expected);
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

LogicalResult verify_reduction(Operation* op, std::optional<DimsRef> dims, bool keep_dim) {
  Dims expected(shape_of(op->getOperand(0)));
  const int64_t rank = std::ssize(expected);
  const Dims axes = reduced_axes(dims, rank);
  if (!are_distinct_axes(axes, rank)) {
    return op->emitOpError() << "must name different dimensions of " << shape_text(expected);
  }
  for (const int64_t dim : axes) expected[dim] = 1;
  if (!keep_dim) expected = pick(expected, other_axes(rank, axes));
  // Older files have no tensors of rank 0.
  return expected.empty() && volume(shape_of(op->getResult(0))) == 1 ? success() : expect_result(op, expected);
}

LogicalResult verify_top_k(Operation* op, int64_t dim, std::optional<int64_t> k) {
  if (failed(expect_axis(op, dim))) return failure();
  Dims expected(shape_of(op->getOperand(0)));
  int64_t& size = expected[axis(dim, std::ssize(expected))];
  if (k > size) return op->emitOpError() << "cannot take " << k.value_or(0) << " of " << size << " elements";
  size = k.value_or(size);
  return failed(expect_result(op, expected)) ? failure() : expect_shape(op, "indices", op->getResult(1), expected);
}

LogicalResult verify_row_norm(Operation* op, DimsRef normalized_shape) {
  const DimsRef shape = shape_of(op->getOperand(0));
  if (normalized_shape.empty() || shape.take_back(normalized_shape.size()) != normalized_shape) {
    return op->emitOpError() << "needs a normalized_shape that is the end of " << shape_text(shape);
  }
  return expect_one_each(op, volume(normalized_shape));
}

LogicalResult verify_group_norm(Operation* op, int64_t groups, int64_t channel_dim) {
  if (failed(expect_axis(op, channel_dim))) return failure();
  const DimsRef shape = shape_of(op->getOperand(0));
  const int64_t along = axis(channel_dim, std::ssize(shape));
  if (along == 0) return op->emitOpError() << "needs the batch as its first dimension, and the channels after it";
  if (groups < 1 || shape[along] % groups != 0) {
    return op->emitOpError() << "cannot divide " << shape[along] << " channels into " << groups << " groups";
  }
  return expect_one_each(op, shape[along]);
}

LogicalResult verify_batch_norm(Operation* op, int64_t channel_dim) {
  if (failed(expect_axis(op, channel_dim))) return failure();
  const DimsRef shape = shape_of(op->getOperand(0));
  return expect_one_each(op, shape[axis(channel_dim, std::ssize(shape))]);
}

LogicalResult verify_global_pool(Operation* op) {
  if (failed(expect_rank(op, "an NHWC image", op->getOperand(0), 4))) return failure();
  const DimsRef image = shape_of(op->getOperand(0));
  return expect_result(op, {image[0], 1, 1, image[3]});
}

LogicalResult verify_upsample(Operation* op, DimsRef scale, StringRef mode) {
  if (failed(expect_rank(op, "an NHWC image", op->getOperand(0), 4))) return failure();
  if (mode != "nearest" && mode != "bilinear") return op->emitOpError() << "needs the mode nearest or bilinear";
  const auto in_range = [](int64_t factor) { return factor > 0 && factor <= kMaxDimension; };
  if (scale.empty() || scale.size() > 2 || !llvm::all_of(scale, in_range)) {
    return op->emitOpError() << "needs one or two positive scale factors";
  }
  const DimsRef image = shape_of(op->getOperand(0));
  return expect_result(op, {image[0], image[1] * scale.front(), image[2] * scale.back(), image[3]});
}

LogicalResult verify_flat_window(Operation* op, const kernels::Window& window) {
  const Value channels_from = op->getOperand(op->getNumOperands() > 1 ? 1 : 0);
  if (failed(expect_rank(op, "a flattened image", op->getOperand(0), 4)) ||
      failed(expect_rank(op, "prepared weights", channels_from, 4))) {
    return failure();
  }
  return expect_result(op, {1, 1, window.output_pixels(), shape_of(channels_from).back()});
}

LogicalResult verify_prepared_weights(Operation* op) {
  if (failed(expect_rank(op, "weights", op->getOperand(0), 4))) return failure();
  if (failed(expect_rank(op, "a result", op->getResult(0), 4))) return failure();
  return op->getNumOperands() > 1 ? expect_shape(op, "a scale", op->getOperand(1), shape_of(op->getResult(0)).back())
                                  : success();
}

}  // namespace tensim::compiler
