// Gives attention and the cache updates the operands that TTNN takes.
#include "compiler/passes/masks.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/rewriting.h"

namespace tensim::compiler {
namespace {

using kernels::kTileSide;

// The attention kernels have no float32 form.
template <typename Op>
Value attend_in_bf16(Op op, GraphBuilder& graph) {
  const auto is_f32 = [](Value value) { return element_of(value).isF32(); };
  if (llvm::none_of(op->getOperands(), is_f32)) return nullptr;
  const Type bf16 = graph.builder().getBF16Type();
  SmallVector<Value> operands;
  for (const Value operand : op->getOperands()) {
    operands.push_back(is_f32(operand) ? graph.typecast(operand, bf16) : operand);
  }
  Value result = graph.remake(op, operands, shape_of(op));
  result.setType(op.getType().clone(bf16));
  return graph.typecast(result, element_of(op));
}

// A mask may be shared between users and heads, but needs a row for each query.
Value spread_mask(ttir::SdpaOp op, GraphBuilder& graph) {
  if (!op.getMask()) return nullptr;
  const Dims given = with_rank(shape_of(op.getMask()), 4);
  const Dims needed = {given[0], given[1], shape_of(op.getQuery())[2], shape_of(op.getKey())[2]};
  if (shape_of(op.getMask()) == DimsRef(needed)) return nullptr;
  SmallVector<Value> operands = op->getOperands();
  operands[3] = graph.broadcast(op.getMask(), needed);
  return graph.remake(op, operands, shape_of(op));
}

// The kernels that split and join heads move whole tiles, so other head sizes need shape ops.
LogicalResult split_odd_heads(ttir::SplitHeadsOp op, mlir::PatternRewriter& rewriter) {
  const DimsRef query = shape_of(op.getQuery());
  if (query[3] % kTileSide == 0) return failure();
  GraphBuilder graph(rewriter, op.getLoc());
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
  rewriter.replaceOp(op, results);
  return success();
}

Value concatenate_odd_heads(ttir::ConcatenateHeadsOp op, GraphBuilder& graph) {
  if (shape_of(op.getInput())[3] % kTileSide == 0) return nullptr;
  return graph.typecast(graph.reshape(graph.permute(op.getInput(), {0, 2, 1, 3}), shape_of(op)), element_of(op));
}

Value put_users_in_rows(ttir::UpdateCacheOp op, GraphBuilder& graph) {
  if (shape_of(op.getInput())[0] == 1) return nullptr;
  return graph.remake(op, {op.getCache(), graph.permute(op.getInput(), {2, 1, 0, 3}), op.getPositions()}, shape_of(op));
}

Value fill_one_user_at_a_time(ttir::FillCacheOp op, GraphBuilder& graph) {
  const int64_t users = shape_of(op.getInput())[0];
  if (users == 1) return nullptr;
  Value cache = op.getCache();
  for (int64_t user = 0; user < users; ++user) {
    cache = graph.make<ttir::FillCacheOp>(op.getType(), cache, graph.slice(op.getInput(), 0, {user, 1}),
                                          op.getPositions(), op.getBatchOffset() + user);
  }
  return cache;
}

}  // namespace

LogicalResult decompose_attention(FuncOp function, const Target& /*target*/) {
  if (failed(keep_float32_masks(function))) return failure();
  Rules rules(function);
  rules.patterns().add(split_odd_heads);
  return rules.add(attend_in_bf16<ttir::SdpaOp>)
      .add(attend_in_bf16<ttir::SdpaDecodeOp>)
      .add(attend_in_bf16<ttir::PagedSdpaDecodeOp>)
      .add(attend_in_bf16<ttir::RingAttentionOp>)
      .add(spread_mask)
      .add(concatenate_odd_heads)
      .add(put_users_in_rows)
      .add(fill_one_user_at_a_time)
      .apply();
}

}  // namespace tensim::compiler
