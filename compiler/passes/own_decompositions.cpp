// The passes that give the norms, attention and the cache updates the operands that TTNN takes. The rules are in
// the ops' folders.
#include "compiler/passes/masks.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/rewriting.h"

namespace tensim::compiler {

LogicalResult decompose_norms(FuncOp function, const Target& /*target*/) {
  return Rules(function).add_decompositions(DecomposedIn::Norms).apply();
}

LogicalResult decompose_attention(FuncOp function, const Target& /*target*/) {
  if (failed(keep_float32_masks(function))) return failure();
  return Rules(function).add_decompositions(DecomposedIn::Attention).apply();
}

}  // namespace tensim::compiler
