#include <mlir/Pass/Pass.h>
#include <mlir/Pass/PassRegistry.h>

#include <array>

#include "compiler/passes/passes.h"

namespace tensim::compiler {
namespace {

struct PassRow {
  StringRef flag;
  LogicalResult (*run)(FuncOp, const Target&);
  StringRef summary;
};

constexpr PassRow kFoldSplats{"fold-splats", fold_splats, "Keep tensors of one value as ttir.full"};
constexpr PassRow kEraseInverseOps{"erase-inverse-ops", erase_inverse_ops, "Merge reshapes, permutes and casts"};
constexpr PassRow kRemoveRedundantOps{"remove-redundant-ops", remove_redundant_ops, "Remove dead and repeated ops"};

constexpr std::array kLevel0 = {
    PassRow{"thread-cache-updates", thread_cache_updates, "Make later readers of a cache use its update's result"},
    PassRow{"decompose-reductions", decompose_reductions, "Rewrite the reductions that TTNN lacks"},
    PassRow{"narrow-types", narrow_types, "Use only element types that the device has"},
    PassRow{"flatten-windows", flatten_windows, "Give convolutions and pools flattened NHWC images"},
    PassRow{"decompose-norms", decompose_norms, "Give norms the shapes that TTNN takes"},
    PassRow{"decompose-attention", decompose_attention, "Give attention and caches the operands that TTNN takes"},
    PassRow{"decompose-matmuls", decompose_matmuls, "Rewrite every product as a plain matmul or linear"},
    PassRow{"decompose-shapes", decompose_shapes, "Rewrite shape ops as the few that TTNN has"},
    PassRow{"decompose-indexing", decompose_indexing, "Rewrite gathers and scatters as lookups of rows"},
    kFoldSplats,
    kEraseInverseOps,
    PassRow{"fold-broadcasts", fold_broadcasts, "Let elementwise ops and matmuls do their own broadcasting"},
    kEraseInverseOps,
    kRemoveRedundantOps,
    PassRow{"commute-rearrangements", commute_rearrangements, "Move permutes and reshapes to where they cancel"},
    kFoldSplats,
    PassRow{"convert-to-ttnn", convert_to_ttnn, "Replace each TTIR op by its TTNN call"},
    PassRow{"use-scalar-operands", use_scalar_operands, "Pass a number in place of a tensor of one value"},
    PassRow{"assign-layouts", assign_layouts, "Tile every tensor that can be, interleaved in DRAM"},
    PassRow{"convert-weights", convert_weights, "Store matmul weights in the block format asked for"},
    kRemoveRedundantOps,
    PassRow{"const-eval", const_eval, "Mark what depends only on parameters and constants"},
    PassRow{"set-compute-configs", set_compute_configs, "Set fidelity and accumulation"},
    PassRow{"choose-matmul-configs", choose_matmul_configs, "Record TTNN's default program configs"},
};

class RowPass : public mlir::PassWrapper<RowPass, mlir::OperationPass<FuncOp>> {
 public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(RowPass)

  RowPass(const PassRow& row, const Target& target) : row_(&row), target_(&target) {}

  [[nodiscard]] StringRef getName() const override { return row_->flag; }
  [[nodiscard]] StringRef getArgument() const override { return row_->flag; }
  [[nodiscard]] StringRef getDescription() const override { return row_->summary; }

 protected:
  void runOnOperation() override {
    if (failed(row_->run(getOperation(), *target_))) signalPassFailure();
  }

 private:
  const PassRow* row_;
  const Target* target_;
};

}  // namespace

void add_level_0_passes(mlir::OpPassManager& module_passes, const Target& target) {
  for (const PassRow& row : kLevel0) module_passes.addNestedPass<FuncOp>(std::make_unique<RowPass>(row, target));
}

void register_passes(const Target& target) {
  for (const PassRow& row : kLevel0) {
    mlir::registerPass([&row, &target] { return std::make_unique<RowPass>(row, target); });
  }
  const mlir::PassPipelineRegistration<> level_0(
      "level-0", "Every pass, from TTIR to TTNN IR",
      [&target](mlir::OpPassManager& passes) { add_level_0_passes(passes, target); });
}

}  // namespace tensim::compiler
