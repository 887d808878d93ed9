// Where an op came from, as JAX's locations say it, turned into the form that the rest of the compiler reads.
#pragma once

#include "compiler/dialects/mlir.h"

namespace tensim::compiler::stablehlo {

struct Place {
  std::string module;  // "Encoder.Dense_0"
  std::optional<mlir::FileLineColLoc> line;
};

// A function's own locations go on from those of its caller.
Place place_of(Operation* op, const Place& caller);
Location location_of(Operation* op, const Place& place);

// "variables.params.Dense_0.kernel". May be empty.
std::string argument_name(FuncOp function, unsigned index);

}  // namespace tensim::compiler::stablehlo
