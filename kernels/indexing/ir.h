// What the ops that write into a KV cache share in the IR. Only their ir.cpp files include it.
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
  if (op.getBatchOffset() != 0 || shape_of(op.getInput())[users] != shape_of(op)[0]) return false;
  rule.by_batch();
  rule.follow(1, users, 0);
  return true;
}

}  // namespace tensim::compiler
