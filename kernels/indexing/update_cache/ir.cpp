// An update of a cache in the IR: how it splits between chips, and the forms that TTNN needs.

#include "kernels/indexing/ir.h"
#include "compiler/dialects/op_support.h"
#include "kernels/indexing/update_cache/op.h"

namespace tensim::compiler {
namespace {

template <typename Op>
LogicalResult verify_update_cache(Op op) {
  if (failed(verify_cache_write(op))) return failure();
  kernels::expect_one_position(shape_of(op.getCache()), shape_of(op.getInput()), op.getBatchOffset());
  return success();
}

void split_update_cache(ttir::UpdateCacheOp op, spmd::Rule& rule) {
  if (split_cache_write(op, rule, shape_of(op.getInput())[0] > 1 ? 0 : 2)) rule.follow(2, 0, 0);
}

Value put_users_in_rows(ttir::UpdateCacheOp op, GraphBuilder& graph) {
  if (shape_of(op.getInput())[0] == 1) return nullptr;
  return graph.remake(op, {op.getCache(), graph.permute(op.getInput(), {2, 1, 0, 3}), op.getPositions()}, shape_of(op));
}

// update_cache takes its position as a number, so the host would have to read it. The paged form takes a tensor.
Value update_by_tensor(ttir::UpdateCacheOp op, GraphBuilder& graph, const sim::Board& board) {
  const int64_t users = shape_of(op.getInput())[2];
  if (users != shape_of(op)[0] || users > board.grid.cores()) return nullptr;
  Value positions = graph.typecast(op.getPositions(), graph.builder().getI32Type());
  positions = graph.broadcast(graph.reshape(positions, volume(shape_of(positions))), users);
  return graph.make<ttir::PagedUpdateCacheOp>(op.getType(), op.getCache(), graph.permute(op.getInput(), {0, 2, 1, 3}),
                                              positions, nullptr);
}

Value update_in_groups(ttir::PagedUpdateCacheOp op, GraphBuilder& graph, const sim::Board& board) {
  const int64_t users = shape_of(op.getInput())[1];
  if (users <= board.grid.cores() || shape_of(op.getPositions()) != DimsRef(users)) return nullptr;
  Value cache = op.getCache();
  for (const Range group : user_groups(users, board)) {
    cache = graph.make<ttir::PagedUpdateCacheOp>(op.getType(), cache, graph.slice(op.getInput(), 1, group),
                                                 graph.slice(op.getPositions(), 0, group),
                                                 pages_of(group, op.getPageTable(), graph));
  }
  return cache;
}

}  // namespace

}  // namespace tensim::compiler
