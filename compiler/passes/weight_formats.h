// The formats that a graph asks for its own weights.
#pragma once

#include "compiler/dialects/mlir.h"
#include "kernels/core/tensor_spec.h"

namespace tensim::compiler {

// For each value made from arguments that carry ttcore.weight_dtype, the format of the first.
using WeightFormats = llvm::DenseMap<Value, kernels::DataType>;
FailureOr<WeightFormats> requested_formats(FuncOp function, const llvm::DenseSet<Value>& weights);

}  // namespace tensim::compiler
