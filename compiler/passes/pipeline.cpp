#include <mlir/IR/Verifier.h>
#include <mlir/Pass/Pass.h>
#include <mlir/Pass/PassRegistry.h>

#include <array>

#include "base/interrupts.h"
#include "compiler/fusions/fusions.h"
#include "compiler/passes/passes.h"
#include "compiler/placement/place.h"

namespace tensim::compiler {
namespace {

struct PassRow {
  StringRef flag;
  LogicalResult (*run)(FuncOp, const Target&);
  StringRef summary;
  int level = 0;  // The lowest at which it runs. Some of its fusions may need a higher one.
};

constexpr PassRow kFoldSplats{"fold-splats", fold_splats, "Keep tensors of one value as ttir.full"};
// Most passes that leave reshapes canonicalize as they go. This follows the two whose rules would then match otherwise.
constexpr PassRow kCanonicalize{"canonicalize", canonicalize, "Merge reshapes, permutes and casts"};
constexpr PassRow kRemoveRedundantOps{"remove-redundant-ops", remove_redundant_ops, "Remove dead and repeated ops"};

constexpr PassRow kDecomposeAttention{"decompose-attention", decompose_attention,
                                      "Give attention and caches the operands that TTNN takes"};
constexpr PassRow kDecomposeNorms{"decompose-norms", decompose_norms, "Give norms the shapes that TTNN takes"};
constexpr PassRow kFoldIntoWeights{"fold-into-weights", fold_into_weights, "Fold biases and batch norms into products"};
constexpr PassRow kSetComputeConfigs{"set-compute-configs", set_compute_configs, "Set fidelity and accumulation"};
constexpr PassRow kPlace{"place",
                         [](FuncOp function, const Target& target) { return LogicalResult(place(function, target)); },
                         "Choose memory, sharding and program configs", 2};

constexpr std::array kPrepare = {
    PassRow{"thread-cache-updates", thread_cache_updates, "Make later readers of a cache use its update's result"},
    PassRow{"convert-to-bfloat16", convert_to_bfloat16, "Run a float32 model as bf16, if that is asked for"},
    PassRow{"part-expert-weights", part_expert_weights, "Give the halves of gated experts their own weights"},
    PassRow{"partition", partition, "Make the graph that each chip runs, with the collectives between them"},
    PassRow{"lower-experts", lower_experts, "Run a mixture's experts as sparse matmuls"},
    PassRow{"decompose-collectives", decompose_collectives, "Rewrite the collectives that TTNN lacks"},
    PassRow{"decompose-reductions", decompose_reductions, "Rewrite the reductions that TTNN lacks"},
    PassRow{"decompose-functions", decompose_functions, "Spell out the elementwise functions that are no single call"},
    PassRow{"wrap-integers", wrap_integers, "Keep each integer within the type that the graph gives it"},
    PassRow{"narrow-types", narrow_types, "Use only element types that the device has"},
    PassRow{"keep-selections-exact", keep_selections_exact, "Mark the pools and lookups that must not round"},
    PassRow{"decompose-windows", decompose_windows, "Slide exact pools and integer convolutions by slices"},
    PassRow{"flatten-windows", flatten_windows, "Give convolutions and pools flattened NHWC images"},
    kDecomposeNorms,
    kDecomposeAttention,
    PassRow{"decompose-matmuls", decompose_matmuls, "Rewrite every product as a plain matmul or linear"},
    PassRow{"decompose-shapes", decompose_shapes, "Rewrite shape ops as the few that TTNN has"},
    PassRow{"decompose-indexing", decompose_indexing, "Rewrite gathers and scatters as lookups of rows"},
    PassRow{"decompose-integers", decompose_integers, "Rewrite the ops on integers that TTNN lacks"},
    kFoldSplats,
    PassRow{"fold-broadcasts", fold_broadcasts, "Let elementwise ops and matmuls do their own broadcasting"},
    kCanonicalize,
    kRemoveRedundantOps,
};

constexpr std::array kLower = {
    PassRow{"fuse-activations", fuse_activations, "Find GELU, SiLU and the other activations"},
    PassRow{"fuse-softmax", fuse_softmax, "Find softmax"},
    PassRow{"fuse-norms", fuse_norms, "Find RMSNorm and LayerNorm"},
    PassRow{"ungroup-queries", ungroup_queries, "Give each query head of a group its own product", 1},
    PassRow{"fuse-attention", fuse_attention, "Find scaled dot-product attention"},
    kCanonicalize,
    PassRow{"remove-casts", remove_casts, "Remove casts around one op", 1},
    PassRow{"simplify-attention", simplify_attention, "Let attention scale and mask for itself", 1},
    PassRow{"shape-attention", shape_attention, "Share key heads, and use the decode op"},
    PassRow{"fuse-rotary", fuse_rotary, "Find rotary embedding", 1},
    PassRow{"fuse-caches", fuse_caches, "Update KV caches in place", 1},
    PassRow{"fuse-pool-padding", fuse_pool_padding, "Let a max pool do its own padding", 1},
    PassRow{"fuse-conv-padding", fuse_conv_padding, "Let a convolution do its own padding", 1},
    PassRow{"keep-channels-last", keep_channels_last, "Normalize and scale a convolution's result as it lies", 1},
    kDecomposeNorms,
    PassRow{"fuse-upsample", fuse_upsample, "Find nearest upsampling", 1},
    PassRow{"fuse-global-pools", fuse_global_pools, "Reduce an image's pixels with its channels last", 1},
    kDecomposeAttention,
    PassRow{"put-batch-first", put_batch_first, "Project [batch, sequence] where a model swaps the two", 1},
    PassRow{"flatten-rows", flatten_rows, "Multiply a batch by one weight as one tall matrix", 1},
    kFoldIntoWeights,
    kRemoveRedundantOps,
    // tt-mlir joins heads at every level, but splits them only with its optimizer.
    PassRow{"find-heads", find_heads, "Split heads by whole tiles, padded in the weights", 1},
    PassRow{"split-gates", split_gates, "Give each half of a gated layer its own product", 1},
    PassRow{"fuse-projections", fuse_projections, "Join the query, key and value products"},
    PassRow{"fuse-heads", fuse_heads, "Split three sets of heads at once, and join heads by whole tiles"},
    PassRow{"batch-rows", batch_rows, "Multiply a batch as it is, where flattening it would move rows", 1},
    PassRow{"commute-rearrangements", commute_rearrangements, "Move permutes and reshapes to where they cancel"},
    kFoldIntoWeights,
    PassRow{"merge-dimensions", merge_dimensions, "Permute and pool without splitting flat dimensions", 1},
    PassRow{"merge-moves", merge_moves, "Make one permute of the ops that together only reorder a tensor", 1},
    PassRow{"remove-padding", remove_padding, "Give rows the shape that wastes fewest tiles", 1},
    PassRow{"fuse-decode-heads", fuse_decode_heads, "Split and join the heads of decode with TTNN's own ops", 1},
    PassRow{"gather-rows", gather_rows, "Reorder rows in one lookup", 1},
    PassRow{"fold-stems", fold_stems, "Fold the stride of a convolution of few channels into them", 1},
    PassRow{"split-long-rows", split_long_rows, "Slice, pad, join and repeat in pieces the rows that L1 cannot hold"},
    PassRow{"meet-type-rules", meet_type_rules, "Give each op the types and shapes that its TTNN call takes"},
    kFoldSplats,
    PassRow{"convert-to-ttnn", convert_to_plan, "Replace each TTIR op by its TTNN call"},
    PassRow{"use-scalar-operands", use_scalar_operands, "Pass a number in place of a tensor of one value"},
    PassRow{"check-integers", check_integers, "Refuse the calls that TTNN has only for floats"},
    PassRow{"choose-layouts", choose_layouts, "Choose the ops around images that run on row-major tensors", 1},
    PassRow{"assign-layouts", assign_layouts, "Tile every tensor that can be, interleaved in DRAM"},
    PassRow{"convert-weights", convert_weights, "Store matmul weights in the block format asked for"},
    PassRow{"convert-caches", convert_caches, "Store KV caches in the format asked for"},
    kRemoveRedundantOps,
    PassRow{"const-eval", const_eval, "Mark what depends only on parameters and constants"},
    kSetComputeConfigs,
    PassRow{"fuse-elementwise", fuse_elementwise, "Run unary ops inside their neighbours"},
    PassRow{"convert-activations", convert_activations, "Keep activations in the block format asked for"},
    // TTNN's own fidelities follow the formats.
    kSetComputeConfigs,
    PassRow{"delay-growth", delay_growth, "Run an op that enlarges its operands just before its reader", 1},
    PassRow{"choose-matmul-configs", choose_matmul_configs, "Record TTNN's default program configs"},
};

class RowPass : public mlir::PassWrapper<RowPass, mlir::OperationPass<FuncOp>> {
 public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(RowPass)

  RowPass(const PassRow& row, const Target& target, int level) : row_(&row), target_(&target), level_(level) {}

  [[nodiscard]] StringRef getName() const override { return row_->flag; }
  [[nodiscard]] StringRef getArgument() const override { return row_->flag; }
  [[nodiscard]] StringRef getDescription() const override { return row_->summary; }

 protected:
  void runOnOperation() override {
    Target target = *target_;
    target.options.level = level_;
    if (failed(row_->run(getOperation(), target))) signalPassFailure();
  }

 private:
  const PassRow* row_;
  const Target* target_;
  int level_;
};

}  // namespace

LogicalResult run_passes(Stage stage, FuncOp function, const Target& target) {
  for (const PassRow& row : stage == Stage::Prepare ? ArrayRef<PassRow>(kPrepare) : ArrayRef<PassRow>(kLower)) {
    stop_if_interrupted();
    if (row.level <= target.options.level && failed(row.run(function, target))) return failure();
  }
  return mlir::verify(function);
}

void register_passes(const Target& target) {
  static const auto rows =
      llvm::to_vector_of<PassRow, 0>(llvm::concat<const PassRow>(kPrepare, kLower, ArrayRef(kPlace)));
  for (const PassRow& row : rows)
    mlir::registerPass([&row, &target] { return std::make_unique<RowPass>(row, target, kPlace.level); });
  constexpr std::array<std::pair<StringRef, StringRef>, 3> kLevels = {
      {{"level-0", "From TTIR to TTNN IR, with tt-mlir's fusions"},
       {"level-1", "With every fusion that matches"},
       {"level-2", "And with each op placed"}}};
  for (const auto [level, names] : llvm::enumerate(kLevels)) {
    const mlir::PassPipelineRegistration<> pipeline(
        names.first, names.second, [&target, highest = static_cast<int>(level)](mlir::OpPassManager& passes) {
          for (const PassRow& row : rows) {
            if (row.level <= highest) passes.addNestedPass<FuncOp>(std::make_unique<RowPass>(row, target, highest));
          }
        });
  }
}

}  // namespace tensim::compiler
