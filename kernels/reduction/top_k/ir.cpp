// Top-k and sort in the IR: their results, their call, and the type of their indices.

#include "compiler/dialects/op_support.h"
#include "kernels/reduction/top_k/op.h"

namespace tensim::compiler {
namespace {

template <typename Op>
LogicalResult verify_values_and_indices(Op op) {
  const kernels::Shape shape = op.infer_shape();
  return failed(expect_result(op, shape)) ? failure() : expect_shape(op, "indices", op.getIndices(), shape);
}

kernels::Call top_k_call(Operation* op, int64_t dim, bool largest) {
  const int along = input_axis(op, dim);
  return call_of(op, kernels::TopK{along, shape_of(op->getResult(0))[along], largest, isa<plan::SortOp>(op)});
}

template <typename Op>
Replacement give_sort_indices(Op op, GraphBuilder& graph) {
  const bool is_narrow = sort_index_type(spec_of(op.getInput()), input_axis(op, op.getDim()),
                                         std::same_as<Op, ttir::SortOp>) == kernels::DataType::UInt16;
  const Type wanted = graph.unsigned_type(is_narrow ? 16 : 32);
  if (element_of(op.getIndices()) == wanted) return nullptr;
  auto sorted = cast<Op>(graph.builder().clone(*op));
  sorted.getIndices().setType(op.getIndices().getType().clone(wanted));
  return {sorted.getValues(), graph.typecast(sorted.getIndices(), element_of(op.getIndices()))};
}

}  // namespace

}  // namespace tensim::compiler
