#include "compiler/fusions/fuser.h"

#include <llvm/ADT/SetVector.h>

#include <array>

#include "compiler/emit/emit.h"
#include "compiler/locations.h"
#include "compiler/passes/constants.h"

namespace tensim::compiler {
namespace {

constexpr std::array kKinds = {
    FusionKind{"gelu"},
    FusionKind{"silu"},
    FusionKind{"relu"},
    FusionKind{"softmax", true},
    FusionKind{"rms-norm", true},
    FusionKind{"layer-norm", true},
    FusionKind{"casts"},
    FusionKind{"attention", true},
    FusionKind{"grouped-heads"},
    FusionKind{"decode-attention", true},
    FusionKind{"rotary", true},
    FusionKind{"kv-cache"},
    FusionKind{"pool-padding"},
    FusionKind{"batch-norm"},
    FusionKind{"bias"},
    FusionKind{"pointwise-conv"},
    FusionKind{"flat-rows", true},
    FusionKind{"qkv", true},
    FusionKind{"heads", true},
    FusionKind{"unit-dims", true},
    FusionKind{"activation"},
    FusionKind{"elementwise"},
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

bool Fusion::allowed() {
  if (!llvm::is_contained(target_->options.disabled_fusions, name_)) return true;
  record("it is switched off");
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
