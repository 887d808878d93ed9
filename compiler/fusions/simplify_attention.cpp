// What SDPA can do for itself: scale its scores, and hide later or distant keys, which it then does not read.
#include <mlir/IR/IRMapping.h>

#include <cmath>
#include <map>

#include "base/error.h"
#include "compiler/emit/emit.h"
#include "compiler/fusions/fuser.h"
#include "compiler/passes/masks.h"

namespace tensim::compiler {
namespace {

// The attention that takes `value` as its query or key, if nothing else uses it.
ttir::SdpaOp only_scored_by(Value value) {
  if (!value.hasOneUse()) return nullptr;
  mlir::OpOperand& use = *value.use_begin();
  if (isa<ttir::ReshapeOp, ttir::PermuteOp>(use.getOwner())) return only_scored_by(use.getOwner()->getResult(0));
  auto attention = dyn_cast<ttir::SdpaOp>(use.getOwner());
  return attention && use.getOperandNumber() < 2 && !attention.getSink() ? attention : nullptr;
}

template <typename Op>
Value remove_scale(Op op, Fusion& fusion) {
  const auto scaled = scaling(op);
  if (!scaled || scaled->first.getType() != op.getType()) return nullptr;
  if (scaled->second == 1) return fusion.allowed() ? scaled->first : nullptr;
  ttir::SdpaOp attention = only_scored_by(op);
  if (!attention || !std::isnormal(scaled->second) || scaled->second < 0 || !fusion.allowed()) return nullptr;
  const double before = attention.getScale().value_or(1 / std::sqrt(shape_of(attention.getQuery())[3]));
  attention.setScaleAttr(fusion.builder().getF64FloatAttr(before * scaled->second));
  return scaled->first;
}

// A function that gives `value`, in plan ops. Null if it depends on an argument or on a chip's place, or is too large
// to work out while compiling.
mlir::OwningOpRef<FuncOp> lowered_alone(Value value, const Target& target) {
  constexpr size_t kMostOps = 512;
  constexpr int64_t kMostElements = int64_t{1} << 26;
  SmallVector<Operation*> ops = {value.getDefiningOp()};
  for (size_t next = 0; next < ops.size(); ++next) {
    Operation* op = ops[next];
    if (op == nullptr || next == kMostOps || isa<InPlaceOp>(op) || traits_of(op).collective ||
        volume(shape_of(op->getResult(0))) > kMostElements) {
      return nullptr;
    }
    for (const Value operand : op->getOperands()) {
      if (!llvm::is_contained(ops, operand.getDefiningOp())) ops.push_back(operand.getDefiningOp());
    }
  }
  llvm::sort(ops, [](Operation* a, Operation* b) { return a->isBeforeInBlock(b); });
  mlir::OpBuilder builder(value.getContext());
  mlir::OwningOpRef<FuncOp> function =
      FuncOp::create(value.getLoc(), "mask", builder.getFunctionType({}, value.getType()));
  builder.setInsertionPointToEnd(function->addEntryBlock());
  mlir::IRMapping copies;
  for (Operation* op : ops) builder.clone(*op, copies);
  mlir::func::ReturnOp::create(builder, value.getLoc(), copies.lookup(value));
  const Target plain{target.board, {.disabled_fusions = {kAllFusions}}, target.costs};
  const mlir::ScopedDiagnosticHandler silence(value.getContext(), [](mlir::Diagnostic&) {});
  if (failed(run_passes(Stage::Lower, *function, plain))) return nullptr;
  return function;
}

// Throws an Error if a constant's data was left out, or an index is out of range.
kernels::Values result_of(FuncOp function) {
  llvm::DenseMap<Value, kernels::Values> known;
  for (Operation& op : function.front().without_terminator()) {
    std::vector<kernels::Values> inputs;
    for (const Value operand : op.getOperands()) inputs.push_back(known.at(operand));
    for (const Value operand : op.getOperands()) {
      if (operand.hasOneUse()) known.erase(operand);
    }
    for (auto [result, values] : llvm::zip(op.getResults(), kernels::evaluate(computation_of(&op), inputs, {})))
      known[result] = values;
  }
  return known.at(function.front().back().getOperand(0));
}

// Which keys a mask shows to each query.
struct Band {
  bool causal = false;  // Otherwise all of them.
  int64_t window = 0;   // The most that any query sees.
};

std::optional<Band> band_of(const kernels::Values& mask) {
  const std::span<const float> numbers(mask.words(), mask.size());
  const int64_t queries = mask.dim(-2);
  const int64_t keys = mask.dim(-1);
  if (llvm::all_of(numbers, [](float number) { return number == 0; })) return Band{false, keys};
  const int64_t window = llvm::count(numbers.last(keys), 0);
  for (int64_t row = 0; row < mask.size() / keys; ++row) {
    const int64_t query = row % queries;
    for (int64_t key = 0; key < keys; ++key) {
      const float number = numbers[row * keys + key];
      if (key <= query && key > query - window ? number != 0 : !(number <= -kHiding)) return std::nullopt;
    }
  }
  return window > 0 ? std::optional(Band{true, window}) : std::nullopt;
}

uint64_t fingerprint(FuncOp function) {
  llvm::DenseMap<Value, llvm::hash_code> hashes;
  for (Operation& op : function.front().without_terminator()) {
    llvm::hash_code hash = llvm::hash_value(kernels::fingerprint(computation_of(&op)));
    for (const Value operand : op.getOperands()) hash = llvm::hash_combine(hash, hashes.at(operand));
    for (const mlir::OpResult result : op.getResults())
      hashes[result] = llvm::hash_combine(hash, result.getResultNumber());
  }
  return hashes.at(function.front().back().getOperand(0));
}

std::optional<Band> band_in(Value mask, const Target& target) {
  const mlir::OwningOpRef<FuncOp> function = lowered_alone(mask, target);
  if (!function) return std::nullopt;
  // The optimizer lowers a model many times, and a mask may have millions of elements.
  thread_local std::map<uint64_t, std::optional<Band>> known;
  const auto [place, is_new] = known.try_emplace(fingerprint(*function));
  try {
    if (is_new) place->second = band_of(result_of(*function));
  } catch (const Error&) {
    return std::nullopt;
  }
  return place->second;
}

void remove_mask(ttir::SdpaOp op, const Band& band, const Target& target) {
  const int64_t queries = shape_of(op.getQuery())[2];
  const int64_t keys = shape_of(op.getKey())[2];
  const bool is_whole = DimsRef(with_rank(shape_of(op.getMask()), 4)).take_back(2) == DimsRef{queries, keys};
  if (band.causal && (!is_whole || queries != keys)) return;
  mlir::OpBuilder builder(op);
  Fusion fusion(GraphBuilder(builder, op.getLoc()), "causal-mask", op, target);
  if (!fusion.allowed()) return;
  fusion.record_made();
  op.getMaskMutable().clear();
  op.setIsCausal(band.causal);
  if (band.causal && band.window < keys) op.setSlidingWindowSize(band.window);
}

}  // namespace

LogicalResult simplify_attention(FuncOp function, const Target& target) {
  llvm::DenseMap<Value, std::optional<Band>> bands;
  for (ttir::SdpaOp op : function.getOps<ttir::SdpaOp>()) {
    // One query is left its mask, which the decode op needs in place of positions.
    if (!op.getMask() || op.getPositions() || op.getSlidingWindowSize() || shape_of(op.getQuery())[2] == 1) continue;
    const auto [place, is_new] = bands.try_emplace(op.getMask());
    if (is_new) place->second = band_in(op.getMask(), target);
    if (place->second) remove_mask(op, *place->second, target);
  }
  return Fuser(function, target)
      .add("scales", remove_scale<ttir::MultiplyOp>)
      .add("scales", remove_scale<ttir::DivideOp>)
      .apply();
}

}  // namespace tensim::compiler
