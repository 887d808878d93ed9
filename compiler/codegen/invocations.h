// Prints a call of TTNN by its function's signature.
#pragma once

#include "compiler/codegen/configs.h"
#include "kernels/core/signature.h"

namespace tensim::compiler::codegen {

// A tensor that the program knows by this expression.
kernels::TensorRef tensor_for(Code code, kernels::TensorSpec spec);

Code spell(const kernels::Invocation& invocation, Configs& configs);

// The #include lines for TTNN's functions: those between chips, or the others.
std::string includes(bool of_collectives);

}  // namespace tensim::compiler::codegen
