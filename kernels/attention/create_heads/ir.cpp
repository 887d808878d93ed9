// Splitting heads in the IR.

#include "base/error.h"
#include "compiler/dialects/op_support.h"
#include "kernels/attention/create_heads/op.h"

namespace tensim::compiler {
namespace {

// Some files transpose the key without saying so.
template <typename Op>
LogicalResult verify_split_heads(Op op) {
  for (const Value result : op->getResults()) kernels::expect_rank("results", shape_of(result), 4);
  const DimsRef query = shape_of(op.getQuery());
  const DimsRef key = shape_of(op.getKey());
  const bool transposed = op.getTransposeKey() || key[3] != query[3];
  const std::vector<kernels::Shape> shapes = kernels::head_shapes(operand_shapes(op), query[1], key[1], transposed);
  kernels::expect_shape("a query", query, shapes[0]);
  kernels::expect_shape(transposed ? "a transposed key" : "a key", key, shapes[1]);
  kernels::expect_shape("a value", shape_of(op.getValue()), shapes[2]);
  return success();
}

template <typename Op>
LogicalResult verify_heads_alone(Op op) {
  const DimsRef heads = shape_of(op.getResult());
  kernels::expect_rank("a result", heads, 4);
  kernels::expect_shape("an input", shape_of(op.getInput()), {heads[0], 1, heads[2], heads[1] * heads[3]});
  if (heads[3] % kernels::kTileSide != 0) throw Error("needs heads of whole tiles, but they have {}", heads[3]);
  return success();
}

template <typename Op>
LogicalResult verify_user_heads(Op op) {
  for (const Value result : op->getResults()) kernels::expect_rank("results", shape_of(result), 4);
  const DimsRef query = shape_of(op.getQuery());
  const int64_t kv_heads = shape_of(op.getKey())[2];
  kernels::expect_shape("a query", query, {1, query[1], query[2], query[3]});
  kernels::expect_shape("a key", shape_of(op.getKey()), {1, query[1], kv_heads, query[3]});
  kernels::expect_shape("a value", shape_of(op.getValue()), {1, query[1], kv_heads, query[3]});
  kernels::expect_shape("an input", shape_of(op.getInput()), {1, 1, query[1], (query[2] + 2 * kv_heads) * query[3]});
  return success();
}

// The kernels that split and join heads move whole tiles, so other head sizes need shape ops.
Replacement split_odd_heads(ttir::SplitHeadsOp op, GraphBuilder& graph) {
  const DimsRef query = shape_of(op.getQuery());
  if (query[3] % kernels::kTileSide == 0) return nullptr;
  SmallVector<Value> results;
  Value input = op.getInput();
  int64_t first = 0;
  for (const Value result : op->getResults()) {
    if (result == op.getKey() && op.getKvInput()) std::tie(input, first) = std::pair(op.getKvInput(), 0);
    const int64_t heads = shape_of(result)[1];
    const Value part = graph.slice(input, 2, {first, heads * query[3]});
    const bool transposed = result == op.getKey() && (op.getTransposeKey() || shape_of(result)[3] != query[3]);
    const Value by_head = graph.reshape(part, {query[0], query[2], heads, query[3]});
    const Value ordered = graph.permute(by_head, transposed ? Dims{0, 2, 3, 1} : Dims{0, 2, 1, 3});
    results.push_back(graph.typecast(graph.reshape(ordered, shape_of(result)), element_of(result)));
    first += heads * query[3];
  }
  return results;
}

}  // namespace

}  // namespace tensim::compiler
