// Which values stay the same from one iteration to the next, and which arguments they come from.
#pragma once

#include "compiler/dialects/mlir.h"
#include "compiler/executable.h"

namespace tensim::compiler {

// The unit attribute with which const-eval marks an op.
inline constexpr llvm::StringLiteral kEvaluatedOnce = "plan.evaluated_once";

// An argument that is updated in place is State, whatever its annotation. One without an annotation is an Input.
TensorRole role_of(BlockArgument argument);
// Lets role_of answer at once for the arguments that have many uses.
void mark_much_read_arguments(FuncOp function);
bool is_annotated(BlockArgument argument);
// Empty if the graph gives none.
std::string name_of(BlockArgument argument);

// What depends only on parameters and constants.
llvm::DenseSet<Value> constant_values(FuncOp function);

// The argument that `value` is a rearranged, converted or scaled form of, if any.
BlockArgument source_argument(Value value);

}  // namespace tensim::compiler
