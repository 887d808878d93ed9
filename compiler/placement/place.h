// Level 2 and the user's overrides: sets each op's formats, memory and program config in the TTNN IR.
#pragma once

#include "compiler/passes/passes.h"

namespace tensim::compiler {

// Rewrites the function, and gives its Executable. Fails after reporting why.
FailureOr<Executable> place(FuncOp function, const Target& target);

}  // namespace tensim::compiler
