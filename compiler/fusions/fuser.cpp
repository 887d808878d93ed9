#include "compiler/fusions/fuser.h"

#include <llvm/ADT/SetVector.h>

#include <array>

#include "compiler/emit/emit.h"
#include "compiler/fusions/pinned.h"
#include "compiler/locations.h"
#include "compiler/passes/constants.h"

namespace tensim::compiler {
namespace {

constexpr std::array kKinds = {
    FusionKind{"gelu", 0},
    FusionKind{"silu", 0},
    FusionKind{"relu", 0},
    FusionKind{"relu6", 0},
    FusionKind{"hardsigmoid", 0},
    FusionKind{"mish", 0},
    FusionKind{"softmax", 0, true},
    FusionKind{"rms-norm", 0, true},
    FusionKind{"layer-norm", 1, true},
    FusionKind{"casts", 1},
    FusionKind{"attention", 0, true},
    FusionKind{"grouped-queries", 1, true},
    FusionKind{"scales", 1},
    FusionKind{"causal-mask", 1, true},
    FusionKind{"grouped-heads", 0},
    FusionKind{"decode-attention", 0, true},
    FusionKind{"rotary", 1, true},
    FusionKind{"kv-cache", 1},
    FusionKind{"pool-padding", 1},
    FusionKind{"conv-padding", 1},
    FusionKind{"batch-norm", 1},
    FusionKind{"bias", 0},
    FusionKind{"pointwise-conv", 1},
    FusionKind{"fold", 1, true, true},
    FusionKind{"group-norm", 1, true},
    FusionKind{"upsample", 1, true},
    FusionKind{"channels-last", 1, true},
    FusionKind{"global-pool", 1, true},
    FusionKind{"transposes", 1, true},
    FusionKind{"one-permute", 1, true},
    FusionKind{"row-major", 1},
    FusionKind{"flat-rows", 1, true},
    FusionKind{"qkv", 0, true},
    FusionKind{"heads", 0, true},
    FusionKind{"head-padding", 1, true},
    FusionKind{"decode-heads", 1, true},
    FusionKind{"gates", 1, true},
    FusionKind{"batch-first", 1, true},
    FusionKind{"batched-rows", 1, true},
    FusionKind{"windows", 1, true},
    FusionKind{"unit-dims", 1, true},
    FusionKind{"activation", 0},
    FusionKind{"elementwise", 1},
};

bool is_constant_within(Value value, int& budget) {
  if (const auto argument = dyn_cast<BlockArgument>(value)) {
    const TensorRole role = role_of(argument);
    return role == TensorRole::Parameter || role == TensorRole::Constant;
  }
  Operation* op = value.getDefiningOp();
  --budget;
  return budget > 0 && !isa<InPlaceOp>(op) &&
         llvm::all_of(op->getOperands(), [&](Value operand) { return is_constant_within(operand, budget); });
}

Operation* look_through(Value value, bool reshapes) {
  Operation* op = value.getDefiningOp();
  const bool is_cast = llvm::isa_and_present<ttir::TypecastOp>(op) && is_float(value) && is_float(op->getOperand(0));
  return is_cast || (reshapes && llvm::isa_and_present<ttir::ReshapeOp>(op)) ? op : nullptr;
}

}  // namespace

ArrayRef<FusionKind> fusion_kinds() { return kKinds; }

std::vector<std::string> fusion_names() {
  std::vector<std::string> names;
  names.reserve(kKinds.size());
  for (const FusionKind& kind : kKinds) names.push_back(kind.name.str());
  return names;
}

bool is_switched_off(const CompileOptions& options, StringRef name) {
  return llvm::is_contained(options.disabled_fusions, name) ||
         llvm::is_contained(options.disabled_fusions, kAllFusions);
}

bool is_at_level(const Target& target, StringRef name) {
  return llvm::find_if(kKinds, [&](const FusionKind& kind) { return kind.name == name; })->level <=
         target.options.level;
}

bool Fusion::allowed() {
  if (is_switched_off(target_->options, name_)) {
    record("it is switched off");
    return false;
  }
  const std::vector<std::string>& off = target_->options.disabled_fusions;
  if (off.empty() || (!llvm::is_contained(off, held_back(name_.str())) &&
                      !llvm::is_contained(off, held_back(name_.str(), origins(anchor_->getLoc()).front())))) {
    return true;
  }
  record("an override needs an op that it would take in");
  return false;
}

Value Fusion::refuse(const llvm::Twine& reason) {
  record(reason.str());
  return nullptr;
}

void Fusion::record(const std::string& refusal) {
  FusionLog* log = target_->log;
  if (log != nullptr &&
      (refusal.empty() || log->refused.emplace(anchor_->getLoc().getAsOpaquePointer(), name_.str() + refusal).second)) {
    log->decisions.push_back({name_.str(), source_of(anchor_), refusal});
  }
}

void Fuser::finish(Fusion& fusion, Operation* before, Operation* root) {
  fusion.record_made();
  llvm::SetVector<Operation*> replaced;
  replaced.insert(root);
  for (size_t next = 0; next < replaced.size(); ++next) {
    for (const Value operand : replaced[next]->getOperands()) {
      Operation* producer = operand.getDefiningOp();
      if (producer != nullptr &&
          llvm::all_of(producer->getUsers(), [&](Operation* user) { return replaced.contains(user); })) {
        replaced.insert(producer);
      }
    }
  }
  const Location location = fused_location(fusion.anchor(), replaced.getArrayRef());
  for (Operation* made = root->getPrevNode(); made != before; made = made->getPrevNode()) made->setLoc(location);
}

Value uncast(Value value) {
  while (Operation* op = look_through(value, false)) value = op->getOperand(0);
  return value;
}

Value bare(Value value) {
  while (Operation* op = look_through(value, true)) value = op->getOperand(0);
  return value;
}

bool is_private(Value value) {
  Operation* op = look_through(value, true);
  return value.hasOneUse() && (op == nullptr || is_private(op->getOperand(0)));
}

bool ends_in_bf16(Value value, llvm::function_ref<bool(Operation*)> passes) {
  return element_of(value).isBF16() || llvm::all_of(value.getUsers(), [&](Operation* user) {
           const bool keeps = isa<ttir::TypecastOp, ttir::ReshapeOp, ttir::PermuteOp, ttir::SliceOp, ttir::ReluOp,
                                  ttir::ConcatenateHeadsOp>(user) ||
                              (passes && passes(user));
           return keeps && is_float(user->getResult(0)) && ends_in_bf16(user->getResult(0), passes);
         });
}

Type wider_element(Value a, Value b) { return element_of(a).isF32() ? element_of(a) : element_of(b); }

double rounded_to(Type element, double number) { return mlir::FloatAttr::get(element, number).getValueAsDouble(); }

std::optional<double> number_in(Value value) {
  auto full = bare(value).getDefiningOp<ttir::FullOp>();
  return full ? std::optional(full.getFillValue()) : std::nullopt;
}

bool is_constant(Value value) {
  // Weights are prepared in a few steps.
  int budget = 64;
  return is_constant_within(value, budget);
}

bool is_row_of(Value row, Value matrix) {
  return rank_of(row) > 0 && rank_of(matrix) > 0 && rank_of(row) <= rank_of(matrix) &&
         shape_of(row).back() == shape_of(matrix).back() && volume(shape_of(row)) == shape_of(row).back();
}

std::optional<std::pair<Value, double>> scaling(Operation* op) {
  if (!llvm::isa_and_present<ttir::MultiplyOp, ttir::DivideOp>(op) || !is_float(op->getResult(0))) return std::nullopt;
  const bool divides = isa<ttir::DivideOp>(op);
  for (const int side : {1, 0}) {
    const std::optional<double> number = number_in(op->getOperand(side));
    const Value other = op->getOperand(1 - side);
    if (number && (side == 1 || !divides) && shape_of(other) == shape_of(op->getResult(0))) {
      return std::pair(other, divides ? 1 / *number : *number);
    }
  }
  return std::nullopt;
}

std::optional<int64_t> spread_dim(Value statistic, Value whole) {
  const DimsRef shape = shape_of(whole);
  const Dims own = with_rank(shape_of(statistic), std::ssize(shape));
  if (shape.empty() || own.size() != shape.size()) return std::nullopt;
  Dims differing;
  llvm::copy_if(other_axes(std::ssize(shape)), std::back_inserter(differing),
                [&](int64_t dim) { return own[dim] != shape[dim]; });
  if (differing.empty()) return shape.back() == 1 ? std::optional(std::ssize(shape) - 1) : std::nullopt;
  return differing.size() == 1 && own[differing[0]] == 1 ? std::optional(differing[0]) : std::nullopt;
}

}  // namespace tensim::compiler
