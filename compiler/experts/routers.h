// The ops that choose a mixture's experts, and bring the tokens to them.
#pragma once

#include "compiler/dialects/dialects.h"

namespace tensim::compiler::experts {

// From the products that score the experts to the choices. Every chip needs all of their few columns.
llvm::DenseSet<Operation*> routers_of(FuncOp function);

// Spares these few, small tensors the slow ways in which TTNN would pad and join them.
void quicken_routing(FuncOp function);

}  // namespace tensim::compiler::experts
