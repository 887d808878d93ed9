// What an attention mask can hold, and so whether it may be given in bfloat16, as TTNN's attention ops take it.
#pragma once

#include "compiler/passes/rewriting.h"

namespace tensim::compiler {

// The unit attribute of an argument that was boolean before its type was narrowed.
inline constexpr llvm::StringLiteral kHoldsTruth = "ttir.holds_truth";

// A key whose score is lowered by this much has no weight beside one whose score is not.
inline constexpr double kHiding = 8192;

// Every element of a tensor is one of these.
struct Numbers {
  SmallVector<double> listed;
  bool any_bf16 = false;  // Or else some number that bfloat16 holds.
};

// From the ops that make `mask`. Unset if they do not tell.
std::optional<Numbers> numbers_in(Value mask);

// Whether softmax gives the same weights after `mask_in_bf16`: each number is exact, or hides a key and stays far
// from the others.
bool survives_bf16(const std::optional<Numbers>& numbers);

// What is finite stays finite, so a row that is wholly hidden keeps its weights.
Value mask_in_bf16(GraphBuilder& graph, Value mask, const Numbers& numbers);

// Leaves no attention op with a float32 mask.
LogicalResult keep_float32_masks(FuncOp function);

}  // namespace tensim::compiler
