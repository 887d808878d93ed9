// The call of an all-to-all in the IR.

#include "compiler/dialects/op_support.h"
#include "kernels/collectives/all_to_all/op.h"

namespace tensim::compiler {
namespace {

kernels::Call all_to_all_call(plan::AllToAllOp op) {
  return call_of(op, kernels::AllToAll{group_of(op, op.getClusterAxis()), input_axis(op, op.getSplitDim()),
                                       input_axis(op, op.getConcatDim())});
}

}  // namespace

}  // namespace tensim::compiler
