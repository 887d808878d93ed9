// The ways in which an op's work can be split between chips.
#pragma once

#include "compiler/dialects/dialects.h"

namespace tensim::compiler::spmd {

inline constexpr int64_t kWhole = -1;

// A factor is one loop of the op. Each dimension of its tensors follows a factor, or must be whole on every chip.
// The op sums over a factor that no result has, so splitting that one leaves each chip with a partial sum.
struct Factors {
  SmallVector<Dims> operands;
  SmallVector<Dims> results;
  int64_t ring = kWhole;   // Attention's sequence, which only ring attention can split.
  int64_t heads = kWhole;  // Attention's, which the chips share whenever they share the weights.

  [[nodiscard]] bool is_summed(int64_t factor) const { return !llvm::is_contained(results[0], factor); }
};

// All dimensions are whole for an op that has no rule.
Factors factors_of(Operation* op);

}  // namespace tensim::compiler::spmd
