// Turns a graph of whole tensors into the one that each chip runs.
#pragma once

#include "compiler/spmd/propagate.h"

namespace tensim::compiler::spmd {

// Afterwards every argument and result says how it is sharded.
void rewrite(FuncOp function, Splits splits);

}  // namespace tensim::compiler::spmd
