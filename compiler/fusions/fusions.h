// The fusions' passes. Each holds a few fusions, which can be switched off by name.
#pragma once

#include "compiler/passes/passes.h"

namespace tensim::compiler {

struct FusionKind {
  StringRef name;
  int level = 1;  // The lowest that makes it. Level 0 makes what tt-mlir does without its optimizer.
  // Some take more ops than they leave, or fewer cores. The whole model is then timed with them and without.
  bool may_hurt = false;
  // That timing has every tensor in DRAM. Level 2 drops such a kind only if the placed model is faster without it too.
  bool pays_in_l1 = false;
};
ArrayRef<FusionKind> fusion_kinds();

// In `disabled_fusions`, it stands for every name.
inline constexpr const char* kAllFusions = "all";
bool is_switched_off(const CompileOptions& options, StringRef name);

// On TTIR.
LogicalResult fuse_activations(FuncOp function, const Target& target);
LogicalResult fuse_softmax(FuncOp function, const Target& target);
LogicalResult fuse_norms(FuncOp function, const Target& target);
LogicalResult remove_casts(FuncOp function, const Target& target);
LogicalResult ungroup_queries(FuncOp function, const Target& target);
LogicalResult fuse_attention(FuncOp function, const Target& target);
LogicalResult shape_attention(FuncOp function, const Target& target);
LogicalResult fuse_rotary(FuncOp function, const Target& target);
LogicalResult fuse_caches(FuncOp function, const Target& target);
LogicalResult fuse_pool_padding(FuncOp function, const Target& target);
LogicalResult fuse_conv_padding(FuncOp function, const Target& target);
LogicalResult fuse_upsample(FuncOp function, const Target& target);
LogicalResult keep_channels_last(FuncOp function, const Target& target);
LogicalResult fuse_global_pools(FuncOp function, const Target& target);
LogicalResult merge_dimensions(FuncOp function, const Target& target);
LogicalResult merge_moves(FuncOp function, const Target& target);
LogicalResult fold_stems(FuncOp function, const Target& target);
LogicalResult fold_into_weights(FuncOp function, const Target& target);
LogicalResult put_batch_first(FuncOp function, const Target& target);
LogicalResult flatten_rows(FuncOp function, const Target& target);
LogicalResult simplify_attention(FuncOp function, const Target& target);
LogicalResult find_heads(FuncOp function, const Target& target);
LogicalResult split_gates(FuncOp function, const Target& target);
LogicalResult fuse_projections(FuncOp function, const Target& target);
LogicalResult fuse_heads(FuncOp function, const Target& target);
LogicalResult fuse_decode_heads(FuncOp function, const Target& target);
LogicalResult gather_rows(FuncOp function, const Target& target);
LogicalResult batch_rows(FuncOp function, const Target& target);
LogicalResult remove_padding(FuncOp function, const Target& target);

// On TTNN IR. Above level 0, each of these fusions is timed where it stands.
LogicalResult fuse_elementwise(FuncOp function, const Target& target);
// Marks with kInRows the ops that are faster on row-major tensors, for assign_layouts.
LogicalResult choose_layouts(FuncOp function, const Target& target);
inline constexpr StringRef kInRows = "plan.in_rows";
// Whether it is a plan op that takes all of its operands, and gives its result, in either layout.
bool only_moves_elements(Operation* op);

}  // namespace tensim::compiler
