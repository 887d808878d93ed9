// Level 1's passes. Each holds a few fusions, which can be switched off by name.
#pragma once

#include "compiler/passes/passes.h"

namespace tensim::compiler {

struct FusionKind {
  StringRef name;
  // Some take more ops than they leave, or fewer cores. The whole model is then timed with them and without.
  bool may_hurt = false;
};
ArrayRef<FusionKind> fusion_kinds();

// On TTIR.
LogicalResult fuse_activations(FuncOp function, const Target& target);
LogicalResult fuse_softmax(FuncOp function, const Target& target);
LogicalResult fuse_norms(FuncOp function, const Target& target);
LogicalResult remove_casts(FuncOp function, const Target& target);
LogicalResult fuse_attention(FuncOp function, const Target& target);
LogicalResult shape_attention(FuncOp function, const Target& target);
LogicalResult fuse_rotary(FuncOp function, const Target& target);
LogicalResult fuse_caches(FuncOp function, const Target& target);
LogicalResult fuse_pool_padding(FuncOp function, const Target& target);
LogicalResult fold_into_weights(FuncOp function, const Target& target);
LogicalResult flatten_rows(FuncOp function, const Target& target);
LogicalResult fuse_projections(FuncOp function, const Target& target);
LogicalResult fuse_heads(FuncOp function, const Target& target);
LogicalResult remove_padding(FuncOp function, const Target& target);

// On TTNN IR. Each of these fusions is timed where it stands.
LogicalResult fuse_elementwise(FuncOp function, const Target& target);

}  // namespace tensim::compiler
