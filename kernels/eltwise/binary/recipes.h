// TTNN's BinaryOpTypes, which scripts call and the rows of a profile name.
#pragma once

#include "kernels/eltwise/binary/op.h"

namespace tensim::kernels {

// A function of two operands, as TTNN builds it from an SFPU step on each, a basic function and a step on the result.
struct BinaryRecipe {
  BinaryFunction function;
  std::optional<UnaryFunction> on_output;
  std::optional<UnaryFunction> on_a;
  std::optional<UnaryFunction> on_b;

  // Its steps come between the caller's activations and the function.
  void apply_to(Binary& params) const;
};

// By a name such as "HYPOT". Throws an Error if there is none.
const BinaryRecipe& binary_recipe(std::string_view op_type);

// The name of the function's cost on the SFPU, in configs/.
std::string sfpu_name(BinaryFunction function);

}  // namespace tensim::kernels
