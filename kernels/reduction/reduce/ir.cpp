// The reductions in the IR.

#include "compiler/dialects/op_support.h"
#include "kernels/reduction/reduce/op.h"

namespace tensim::compiler {
namespace {

kernels::Call reduce_call(Operation* op, kernels::ReduceFunction function, std::optional<DimsRef> dims) {
  return call_of(op, kernels::Reduce{function, kernels::reduced_dims(shape_of(op->getOperand(0)), dims)});
}

}  // namespace

}  // namespace tensim::compiler
