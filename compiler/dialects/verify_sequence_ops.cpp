// Verifiers of the lookups, the caches and attention.
#include "compiler/dialects/verifiers.h"

namespace tensim::compiler {
namespace {

// Whether `part` is no larger than `whole`, other than along `dim`.
bool fits_beside(DimsRef part, DimsRef whole, int64_t dim) {
  if (part.size() != whole.size()) return false;
  const int64_t rank = std::ssize(whole);
  return llvm::all_of(other_axes(rank, axis(dim, rank)), [&](int64_t other) { return part[other] <= whole[other]; });
}

LogicalResult expect_indices(Operation* op, int64_t dim) {
  if (failed(expect_axis(op, dim))) return failure();
  const DimsRef input = shape_of(op->getOperand(0));
  const DimsRef indices = shape_of(op->getOperand(1));
  if (fits_beside(indices, input, dim)) return success();
  return op->emitOpError() << "has indices of " << shape_text(indices) << ", which do not fit " << shape_text(input);
}

LogicalResult refuse_update(Operation* op) {
  return op->emitOpError() << "cannot write " << shape_text(shape_of(op->getOperand(1))) << " into a cache of "
                           << shape_text(shape_of(op->getOperand(0)));
}

LogicalResult expect_users(Operation* op, int64_t first, int64_t count) {
  const int64_t held = shape_of(op->getOperand(0))[0];
  if (first >= 0 && first <= held - count) return success();
  return op->emitOpError() << "has batch_offset " << first << ", but the cache holds " << held << " users";
}

}  // namespace

LogicalResult verify_embedding(Operation* op) {
  const DimsRef table = shape_of(op->getOperand(1));
  if (table.size() < 2 || volume(table.drop_back(2)) != 1) {
    return op->emitOpError() << "needs a matrix as its table, but it is " << shape_text(table);
  }
  const Dims expected = join({shape_of(op->getOperand(0)), table.back()});
  const DimsRef result = shape_of(op->getResult(0));
  // Some versions drop or add unit dimensions.
  const bool same_rows = volume(result) == volume(expected) && !result.empty() && result.back() == table.back();
  return same_rows ? success() : expect_result(op, expected);
}

LogicalResult verify_gather_dim(Operation* op, int64_t dim) {
  return failed(expect_indices(op, dim)) ? failure() : expect_result(op, shape_of(op->getOperand(1)));
}

LogicalResult verify_scatter(Operation* op, int64_t dim) {
  if (failed(expect_indices(op, dim)) ||
      failed(expect_shape(op, "a source", op->getOperand(2), shape_of(op->getOperand(1))))) {
    return failure();
  }
  return verify_same_shape(op);
}

LogicalResult verify_cache(Operation* op) {
  if (failed(expect_rank(op, "a cache", op->getOperand(0), 4)) ||
      failed(expect_rank(op, "an update", op->getOperand(1), 4))) {
    return failure();
  }
  if (shape_of(op->getOperand(0)).back() != shape_of(op->getOperand(1)).back()) return refuse_update(op);
  if (op->getResult(0).getType() == op->getOperand(0).getType()) return success();
  return op->emitOpError() << "needs a result of the cache's type";
}

LogicalResult verify_update_cache(Operation* op) {
  if (failed(verify_cache(op))) return failure();
  const DimsRef cache = shape_of(op->getOperand(0));
  const DimsRef update = shape_of(op->getOperand(1));
  // The users are the third dimension, or in older files the first.
  const bool one_position = std::min(update[0], update[2]) == 1 && update[0] * update[2] <= cache[0];
  if (!one_position || update[1] != cache[1]) return refuse_update(op);
  const auto offset = op->getAttrOfType<mlir::IntegerAttr>("batch_offset");
  return expect_users(op, offset ? offset.getInt() : 0, update[0] * update[2]);
}

LogicalResult verify_fill_cache(Operation* op, int64_t first_user) {
  if (failed(verify_cache(op))) return failure();
  const DimsRef cache = shape_of(op->getOperand(0));
  const DimsRef update = shape_of(op->getOperand(1));
  if (update[1] != cache[1] || update[2] > cache[2] || update[0] > cache[0]) return refuse_update(op);
  if (op->getNumOperands() > 2 && failed(expect_shape(op, "positions", op->getOperand(2), update[2]))) return failure();
  // Each becomes a call of its own.
  constexpr int64_t kMostUsers = 4096;
  if (update[0] > kMostUsers)
    return op->emitOpError() << "fills " << update[0] << " users; the limit is " << kMostUsers;
  return expect_users(op, first_user, update[0]);
}

LogicalResult verify_attention(Operation* op, AttentionForm form, Value mask) {
  for (const Value operand : op->getOperands().take_front(3)) {
    if (failed(expect_rank(op, "a query, key and value", operand, 4))) return failure();
  }
  const DimsRef query = shape_of(op->getOperand(0));
  const DimsRef key = shape_of(op->getOperand(1));
  const DimsRef value = shape_of(op->getOperand(2));
  const bool prefill = form == AttentionForm::Prefill;
  const int64_t users = query[prefill ? 0 : 1];
  const int64_t heads = query[prefill ? 1 : 2];
  if (key.drop_back() != value.drop_back() || key[3] != query[3] || heads % key[1] != 0 ||
      (!prefill && query[0] != 1) || (form != AttentionForm::PagedDecode && key[0] != users)) {
    return op->emitOpError() << "cannot attend with a query of " << shape_text(query) << " to keys of "
                             << shape_text(key) << " and values of " << shape_text(value);
  }
  if (prefill && mask && !broadcasts_to(shape_of(mask), {users, heads, query[2], key[2]})) {
    return op->emitOpError() << "has a mask of " << shape_text(shape_of(mask)) << ", which does not fit its scores";
  }
  return expect_result(op, join({query.drop_back(), value.back()}));
}

LogicalResult verify_split_heads(Operation* op) {
  for (const Value result : op->getResults()) {
    if (failed(expect_rank(op, "results", result, 4))) return failure();
  }
  const DimsRef query = shape_of(op->getResult(0));
  const DimsRef key = shape_of(op->getResult(1));
  const Dims value = {query[0], key[1], query[2], query[3]};
  // The key may be transposed.
  if (key != DimsRef(pick(value, {0, 1, 3, 2})) && failed(expect_shape(op, "a key", op->getResult(1), value))) {
    return failure();
  }
  if (op->getAttr("transpose_key") == mlir::BoolAttr::get(op->getContext(), true) &&
      failed(expect_shape(op, "a transposed key", op->getResult(1), pick(value, {0, 1, 3, 2})))) {
    return failure();
  }
  if (failed(expect_shape(op, "a value", op->getResult(2), value))) return failure();
  const int64_t query_width = query[1] * query[3];
  const int64_t kv_width = 2 * value[1] * value[3];
  const bool apart = op->getNumOperands() == 2;
  if (apart && failed(expect_shape(op, "a key and value input", op->getOperand(1), {query[0], query[2], kv_width}))) {
    return failure();
  }
  return expect_shape(op, "an input", op->getOperand(0), {query[0], query[2], query_width + (apart ? 0 : kv_width)});
}

LogicalResult verify_rotary(Operation* op) {
  if (failed(expect_rank(op, "an input", op->getOperand(0), 4))) return failure();
  const DimsRef x = shape_of(op->getOperand(0));
  for (const Value table : op->getOperands().drop_front()) {
    const int64_t rows = volume(shape_of(table)) == x[3] ? 1 : x[2];
    if (failed(expect_shape(op, "cos and sin", table, {1, 1, rows, x[3]}))) return failure();
  }
  const bool are_floats =
      llvm::none_of(op->getOperands(), [](Value operand) { return element_of(operand).isInteger(); });
  if (x[3] % 2 != 0 || !are_floats) return op->emitOpError() << "needs floats, in rows of an even length";
  return verify_same_shape(op);
}

LogicalResult verify_concatenate_heads(Operation* op) {
  if (failed(expect_rank(op, "an input", op->getOperand(0), 4))) return failure();
  const DimsRef heads = shape_of(op->getOperand(0));
  return expect_result(op, {heads[0], heads[2], heads[1] * heads[3]});
}

}  // namespace tensim::compiler
