// Which arguments of a StableHLO program stay the same from one call to the next.
#pragma once

#include "compiler/dialects/dialects.h"

namespace tensim::compiler::stablehlo {

// As the program marks them. If it marks none, those that are used only as weights and biases are parameters.
SmallVector<ttcore::ArgumentType> argument_types(FuncOp entry);

bool is_donated(FuncOp entry, unsigned index);

// Whether the loop's body hands on this operand unchanged.
inline bool is_invariant(Operation* loop, unsigned index) {
  mlir::Block& body = loop->getRegion(1).front();
  return body.back().getOperand(index) == body.getArgument(index);
}

}  // namespace tensim::compiler::stablehlo
