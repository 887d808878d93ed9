// A change of layout in the IR.

#include "compiler/dialects/op_support.h"
#include "kernels/layout/tilize/op.h"
#include "kernels/layout/untilize/op.h"

namespace tensim::compiler {
namespace {

kernels::Call to_layout_call(plan::ToLayoutOp op) {
  return spec_of(op).tiled() ? call_of(op, kernels::Tilize{}) : call_of(op, kernels::Untilize{});
}

}  // namespace

}  // namespace tensim::compiler
