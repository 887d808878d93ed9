// Pooling in the IR.

#include "compiler/dialects/op_support.h"
#include "kernels/conv/pool2d/op.h"
#include "kernels/conv/window_call.h"

namespace tensim::compiler {
namespace {

kernels::Call average_pool_call(plan::AvgPool2dOp op) {
  kernels::Pool2d params{.window = window_of(op), .average = true, .count_include_pad = op.getCountIncludePad()};
  if (const auto overhang = op.getOverhang()) params.overhang = overhang->vec();
  return call_of(op, params);
}

}  // namespace

}  // namespace tensim::compiler
