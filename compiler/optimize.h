// Lowers one function at the level asked for. Above level 0, simulated time decides which fusions stay.
#pragma once

#include "compiler/passes/passes.h"

namespace tensim::compiler {

// All but the name, the declared types and dram_peak. Fails after reporting why.
FailureOr<Executable> lower(FuncOp function, const Target& target);
// The same without simulating: every fusion of the level stays, and no op is placed.
FailureOr<Executable> lower_unplaced(FuncOp function, const Target& target);

}  // namespace tensim::compiler
