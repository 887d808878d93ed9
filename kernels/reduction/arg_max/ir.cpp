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

Value give_unsigned(ttir::ArgMaxOp op, GraphBuilder& graph) {
  const Type wanted = graph.unsigned_type();
  return element_of(op) == wanted ? nullptr : graph.returning(op, op->getOperands(), wanted);
}

}  // namespace

}  // namespace tensim::compiler
