// Argmax in the IR: its call, and the type of its indices.

#include "compiler/dialects/op_support.h"
#include "kernels/reduction/arg_max/op.h"
#include "kernels/reduction/reduce/op.h"

namespace tensim::compiler {
namespace {

kernels::Call argmax_call(plan::ArgMaxOp op) {
  const std::vector<int> dims = kernels::reduced_dims(shape_of(op.getInput()), op.getDimArg());
  return call_of(op, dims.size() == 1 ? kernels::ArgMax{dims[0]} : kernels::ArgMax{});
}

// A long row, such as a vocabulary's logits, is searched where it lies. One axis of the mesh may split it.
void split_argmax(ttir::ArgMaxOp op, spmd::Rule& rule) {
  constexpr int64_t kLongRow = 4096;
  const int64_t rank = rank_of(op.getInput());
  const bool is_long_row = rank > 1 && reduced_axes(op.getDimArg(), rank) == Dims{rank - 1} &&
                           shape_of(op.getInput()).back() >= kLongRow && !element_of(op.getInput()).isInteger();
  rule.reduce(op.getDimArg(), op.getKeepDim(), is_long_row);
}

Value give_unsigned(ttir::ArgMaxOp op, GraphBuilder& graph) {
  const Type wanted = graph.unsigned_type();
  return element_of(op) == wanted ? nullptr : graph.returning(op, op->getOperands(), wanted);
}

}  // namespace

}  // namespace tensim::compiler
