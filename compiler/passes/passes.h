// The passes, one to a file, and the pipeline that orders them. Each works on a function that import_graph has made.
#pragma once

#include <mlir/Pass/PassManager.h>

#include <set>

#include "compiler/compile.h"
#include "compiler/dialects/mlir.h"

namespace tensim::compiler {

struct FusionLog {
  std::vector<FusionDecision> decisions;
  std::set<std::pair<const void*, std::string>> refused;  // By location and reason, since a rule may be tried often.
};

// What the model is compiled for.
struct Target {
  sim::Board board;
  CompileOptions options;
  std::shared_ptr<CostModel> costs;
  // If set, the fusions leave their records here.
  FusionLog* log = nullptr;
};

// Prepare is the same at every level. Lower goes on to TTNN IR, with the fusions above level 0.
enum class Stage : uint8_t { Prepare, Lower };
LogicalResult run_passes(Stage stage, FuncOp function, const Target& target);

// Gives each pass a command-line flag, and the pipelines --level-0 to --level-2. `target` must outlive the passes, and
// is not read until they run.
void register_passes(const Target& target);

// On TTIR.
LogicalResult convert_to_bfloat16(FuncOp function, const Target& target);
LogicalResult thread_cache_updates(FuncOp function, const Target& target);
LogicalResult part_expert_weights(FuncOp function, const Target& target);
LogicalResult lower_experts(FuncOp function, const Target& target);
LogicalResult partition(FuncOp function, const Target& target);
LogicalResult decompose_collectives(FuncOp function, const Target& target);
LogicalResult decompose_reductions(FuncOp function, const Target& target);
LogicalResult decompose_functions(FuncOp function, const Target& target);
LogicalResult wrap_integers(FuncOp function, const Target& target);
LogicalResult narrow_types(FuncOp function, const Target& target);
LogicalResult keep_selections_exact(FuncOp function, const Target& target);
LogicalResult decompose_windows(FuncOp function, const Target& target);
LogicalResult flatten_windows(FuncOp function, const Target& target);
LogicalResult decompose_norms(FuncOp function, const Target& target);
LogicalResult decompose_attention(FuncOp function, const Target& target);
LogicalResult decompose_matmuls(FuncOp function, const Target& target);
LogicalResult decompose_shapes(FuncOp function, const Target& target);
LogicalResult decompose_indexing(FuncOp function, const Target& target);
LogicalResult decompose_integers(FuncOp function, const Target& target);
LogicalResult fold_splats(FuncOp function, const Target& target);
LogicalResult canonicalize(FuncOp function, const Target& target);
LogicalResult fold_broadcasts(FuncOp function, const Target& target);
LogicalResult commute_rearrangements(FuncOp function, const Target& target);
LogicalResult remove_redundant_ops(FuncOp function, const Target& target);
LogicalResult split_long_rows(FuncOp function, const Target& target);
LogicalResult meet_type_rules(FuncOp function, const Target& target);
LogicalResult convert_to_plan(FuncOp function, const Target& target);

// On TTNN IR.
LogicalResult use_scalar_operands(FuncOp function, const Target& target);
LogicalResult check_integers(FuncOp function, const Target& target);
LogicalResult assign_layouts(FuncOp function, const Target& target);
LogicalResult convert_caches(FuncOp function, const Target& target);
LogicalResult convert_weights(FuncOp function, const Target& target);
LogicalResult const_eval(FuncOp function, const Target& target);
LogicalResult convert_activations(FuncOp function, const Target& target);
LogicalResult set_compute_configs(FuncOp function, const Target& target);
LogicalResult delay_growth(FuncOp function, const Target& target);
LogicalResult choose_matmul_configs(FuncOp function, const Target& target);

// What those passes do for one op. The result's users follow its format, or get it cast back.
bool chooses_format(Operation* op);
void set_format(Operation* op, kernels::DataType dtype);
void set_weight_format(Operation* op, kernels::DataType dtype);

}  // namespace tensim::compiler
