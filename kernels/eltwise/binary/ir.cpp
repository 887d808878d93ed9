// The calls of the binary ops in the IR, with the activations that the optimizer has fused.

#include "compiler/dialects/op_support.h"
#include "kernels/eltwise/binary/op.h"
#include "kernels/eltwise/unary/op.h"

namespace tensim::compiler {
namespace {

kernels::Call binary_call(Operation* op, kernels::Binary params) {
  params.on_output = activations_of(op, kOnOutput);
  // ttnn.pow runs a fixed exponent as a unary op.
  if (params.function == kernels::BinaryFunction::Power && params.scalar) {
    kernels::Unary power{{{kernels::UnaryFunction::Power, {*params.scalar}}}};
    llvm::append_range(power.chain, params.on_output);
    return call_of(op, power);
  }
  params.on_a = activations_of(op, kOnFirst);
  params.on_b = activations_of(op, kOnSecond);
  return call_of(op, params);
}

}  // namespace

}  // namespace tensim::compiler
