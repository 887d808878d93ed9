// A fill of a cache in the IR. TTNN fills one user at a time.

#include "kernels/indexing/ir.h"
#include "compiler/dialects/op_support.h"
#include "kernels/indexing/fill_cache/op.h"

namespace tensim::compiler {
namespace {

template <typename Op>
LogicalResult verify_fill_cache(Op op) {
  if (failed(verify_cache_write(op))) return failure();
  const auto positions =
      op.getPositions() ? std::optional<kernels::ShapeRef>(shape_of(op.getPositions())) : std::nullopt;
  kernels::expect_room_to_fill(shape_of(op.getCache()), shape_of(op.getInput()), positions, op.getBatchOffset());
  return success();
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

// Without a list of users, TTNN fills the table's first row.
Value fill_pages_by_user(ttir::PagedFillCacheOp op, GraphBuilder& graph) {
  const int64_t users = shape_of(op.getInput())[0];
  if (users == 1 || op.getUsers()) return nullptr;
  return graph.make<ttir::PagedFillCacheOp>(op.getType(), op.getCache(), op.getInput(), op.getPageTable(),
                                            graph.arange({0, users}, graph.builder().getI32Type()));
}

}  // namespace

}  // namespace tensim::compiler
