// TT-XLA says what an argument is with ops that pass it on unchanged, and with attributes that hold text.
#pragma once

#include "compiler/dialects/mlir.h"

namespace tensim::compiler::stablehlo {

// Turns those marks into the attributes of the entry's arguments and results: ttcore.argument_type,
// ttcore.weight_dtype, ttir.name and sdy.sharding. Faults go to the context.
void read_marks(FuncOp entry);

}  // namespace tensim::compiler::stablehlo
