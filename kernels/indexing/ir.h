// What the ops on a KV cache share in the IR. Only their ir.cpp files include it.
#pragma once

#include "compiler/dialects/op_support.h"
#include "kernels/indexing/caches.h"

namespace tensim::compiler {

inline LogicalResult verify_cache_write(Operation* op) {
  kernels::expect_cache_update(shape_of(op->getOperand(0)), shape_of(op->getOperand(1)));
  if (op->getResult(0).getType() == op->getOperand(0).getType()) return success();
  return op->emitOpError() << "needs a result of the cache's type";
}

// `users` is their dimension in the update. Returns whether the users may be split, as the heads always may.
template <typename Op>
bool split_cache_write(Op op, spmd::Rule& rule, int64_t users) {
  rule.by_batch(1, 1);
  rule.follow(1, 1, 1);
  rule.factors.heads = 1;
  if (op.getBatchOffset() != 0 || shape_of(op.getInput())[users] != shape_of(op)[0]) return false;
  rule.by_batch();
  rule.follow(1, users, 0);
  return true;
}

// `users` and `heads` are their dimensions in the update. The blocks are shared out as the users are.
inline void split_paged_write(Operation* op, spmd::Rule& rule, int64_t users, int64_t heads) {
  rule.by_batch(1, 1);
  rule.follow(1, heads, 1);
  rule.factors.heads = 1;
  const int64_t count = shape_of(op->getOperand(1))[users];
  const auto has_each_user = [&](Value indices) { return shape_of(indices)[0] == count; };
  if (!llvm::all_of(op->getOperands().drop_front(2), has_each_user)) return;
  rule.by_batch();
  rule.factors.operands[1][users] = 0;
  for (Dims& indices : llvm::drop_begin(rule.factors.operands, 2)) indices[0] = 0;
}

// The ops of decode need a core for each user, so more users than that go in equal groups.
inline SmallVector<Range> user_groups(int64_t users, const sim::Board& board) {
  const int64_t each = ceil_div(users, ceil_div(users, int64_t{board.grid.cores()}));
  SmallVector<Range> groups;
  for (int64_t first = 0; first < users; first += each) groups.push_back({first, std::min(each, users - first)});
  return groups;
}

// A group's rows of the page table. A cache without one has a single page for each user.
inline Value pages_of(Range group, Value table, GraphBuilder& graph) {
  if (table) return graph.slice(table, 0, group);
  return graph.reshape(graph.arange(group, graph.builder().getI32Type()), {group.count, 1});
}

}  // namespace tensim::compiler
