// The check of a reduce-scatter in the IR.

#include "compiler/dialects/op_support.h"
#include "kernels/collectives/collective_calls.h"
#include "kernels/collectives/reduce_scatter/op.h"

namespace tensim::compiler {
namespace {

template <typename Op>
LogicalResult verify_reduce_scatter(Op op) {
  kernels::expect_combination(op.getReduce());
  return verify_exchange(op, op.getClusterAxis(), op.getScatterDim(), std::nullopt);
}

}  // namespace

}  // namespace tensim::compiler
