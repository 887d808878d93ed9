// Embedding in the IR: its shape, how it splits between chips, and the form that TTNN needs.

#include "compiler/dialects/op_support.h"
#include "kernels/indexing/embedding/op.h"

namespace tensim::compiler {
namespace {

// Some versions drop or add unit dimensions.
template <typename Op>
LogicalResult verify_embedding(Op op) {
  const kernels::Shape expected = kernels::looked_up_shape(shape_of(op.getIndices()), shape_of(op.getTable()));
  const DimsRef result = shape_of(op.getResult());
  const bool same_rows =
      kernels::volume(result) == kernels::volume(expected) && !result.empty() && result.back() == expected.back();
  return same_rows ? success() : expect_result(op, expected);
}

void split_embedding(ttir::EmbeddingOp op, spmd::Rule& rule) {
  if (shape_of(op).drop_back() != shape_of(op.getIndices())) return;
  const int64_t last = rank_of(op) - 1;
  for (int64_t dim = 0; dim < last; ++dim) rule.by_batch(dim, dim);
  rule.give_results(last);
  rule.follow(1, rank_of(op.getTable()) - 1, last);
}

Value look_up_rows(ttir::EmbeddingOp op, GraphBuilder& graph) {
  const DimsRef given = shape_of(op.getIndices());
  const Dims rows = given.size() == 1 || given.size() == 2
                        ? Dims(given)
                        : Dims{volume(given) / with_rank(given, 1).back(), with_rank(given, 1).back()};
  const Dims looked_up = join({rows, shape_of(op).back()});
  if (shape_of(op) == DimsRef(looked_up)) return nullptr;
  const Value indices = graph.reshape(op.getIndices(), rows);
  return graph.reshape(graph.remake(op, {indices, op.getTable()}, looked_up), shape_of(op));
}

}  // namespace

}  // namespace tensim::compiler
