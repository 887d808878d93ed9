// The calls of the unary ops in the IR.

#include "compiler/dialects/op_support.h"
#include "kernels/eltwise/unary/op.h"

namespace tensim::compiler {
namespace {

// The optimizer may have fused further functions after the op's own.
kernels::Call unary_call(Operation* op, kernels::Activation own, bool keeps_bits = false) {
  kernels::Unary params{{std::move(own)}, keeps_bits};
  llvm::append_range(params.chain, activations_of(op, kOnOutput));
  return call_of(op, params);
}

kernels::UnaryFunction gelu_function(std::optional<StringRef> approximate) {
  return approximate == "tanh" ? kernels::UnaryFunction::GeluTanh : kernels::UnaryFunction::Gelu;
}

LogicalResult verify_words(Operation* op) {
  const auto is_word = [](Value value) { return element_of(value).isF32() || element_of(value).isInteger(32); };
  if (is_word(op->getOperand(0)) && is_word(op->getResult(0))) return verify_same_shape(op);
  return op->emitOpError() << "needs an input and a result of 32 bits";
}

}  // namespace

}  // namespace tensim::compiler
