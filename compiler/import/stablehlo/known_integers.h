// Integers that follow from constants alone: the counter of an unrolled loop, and what is worked out from it.
// They settle branches and slices. The ops that make them are still emitted, and go if nothing else needs them.
#pragma once

#include "compiler/dialects/tensors.h"

namespace tensim::compiler::stablehlo {

class KnownIntegers {
 public:
  // Set if every element of the tensor is known to be that.
  std::optional<int64_t> of(Value value, int depth = 0);

 private:
  llvm::DenseMap<Value, std::optional<int64_t>> known_;
};

}  // namespace tensim::compiler::stablehlo
