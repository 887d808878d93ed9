// The passes, one to a file, and the pipeline that orders them. Each works on a function that import_file has made.
#pragma once

#include <mlir/Pass/PassManager.h>

#include "compiler/compile.h"
#include "compiler/dialects/mlir.h"

namespace tensim::compiler {

// What the model is compiled for.
struct Target {
  sim::Board board;
  CompileOptions options;
};

// `target` must outlive the passes, and is not read until they run.
void add_level_0_passes(mlir::OpPassManager& module_passes, const Target& target);
// Gives each pass a command-line flag, and the whole pipeline --level-0.
void register_passes(const Target& target);

// On TTIR.
LogicalResult thread_cache_updates(FuncOp function, const Target& target);
LogicalResult decompose_reductions(FuncOp function, const Target& target);
LogicalResult narrow_types(FuncOp function, const Target& target);
LogicalResult flatten_windows(FuncOp function, const Target& target);
LogicalResult decompose_norms(FuncOp function, const Target& target);
LogicalResult decompose_attention(FuncOp function, const Target& target);
LogicalResult decompose_matmuls(FuncOp function, const Target& target);
LogicalResult decompose_shapes(FuncOp function, const Target& target);
LogicalResult decompose_indexing(FuncOp function, const Target& target);
LogicalResult fold_splats(FuncOp function, const Target& target);
LogicalResult erase_inverse_ops(FuncOp function, const Target& target);
LogicalResult fold_broadcasts(FuncOp function, const Target& target);
LogicalResult commute_rearrangements(FuncOp function, const Target& target);
LogicalResult remove_redundant_ops(FuncOp function, const Target& target);
LogicalResult convert_to_ttnn(FuncOp function, const Target& target);

// On TTNN IR.
LogicalResult use_scalar_operands(FuncOp function, const Target& target);
LogicalResult assign_layouts(FuncOp function, const Target& target);
LogicalResult convert_weights(FuncOp function, const Target& target);
LogicalResult const_eval(FuncOp function, const Target& target);
LogicalResult set_compute_configs(FuncOp function, const Target& target);
LogicalResult choose_matmul_configs(FuncOp function, const Target& target);

}  // namespace tensim::compiler
