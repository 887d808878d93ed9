// The check of an all-reduce in the IR.

#include "compiler/dialects/op_support.h"
#include "kernels/collectives/all_reduce/op.h"
#include "kernels/collectives/collective_calls.h"

namespace tensim::compiler {
namespace {

template <typename Op>
LogicalResult verify_all_reduce(Op op) {
  kernels::expect_combination(op.getReduce());
  return verify_exchange(op, op.getClusterAxis(), std::nullopt, std::nullopt);
}

}  // namespace

}  // namespace tensim::compiler
