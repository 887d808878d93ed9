// Runs a unary op inside the kernel before it or after it, where the simulator says that is faster. It may not be: a
// matmul on few cores has less SFPU than the whole grid. Level 0 fuses the pairs that tt-mlir does, and times none.
#include <fmt/format.h>

#include "compiler/dialects/calls.h"
#include "compiler/fusions/fuser.h"
#include "compiler/locations.h"
#include "compiler/passes/constants.h"
#include "kernels/core/rules.h"
#include "kernels/eltwise/binary/op.h"
#include "kernels/eltwise/unary/op.h"

namespace tensim::compiler {
namespace {

using kernels::Call;

struct Candidate {
  StringRef fusion;
  DeviceCall unary;
  DeviceCall host;
  StringRef attribute;  // Of the host, which gets the unary's functions. Empty for a cast, which sets its format.
  Call fused;
};

// A bitcast looks like a typecast to the kernels, but no other op can take its place.
bool is_steady(Operation* op) {
  return llvm::isa_and_present<DeviceCall>(op) && !op->hasAttr(kEvaluatedOnce) && !isa<plan::BitcastOp>(op);
}
bool is_plain_float(const kernels::TensorSpec& tensor) { return tensor.tiled() && !is_integer(tensor.dtype); }

// TTNN runs the others as unary or composite ops, which take no activations.
bool is_fusing_binary(const Call& call) {
  using enum kernels::BinaryFunction;
  const auto* binary = call.as<kernels::Binary>();
  return binary != nullptr && binary->function != Atan2 &&
         !(binary->scalar && llvm::is_contained({Maximum, Minimum, Remainder}, binary->function));
}

std::vector<kernels::Activation> chain_of(DeviceCall op) { return op.call().as<kernels::Unary>()->chain; }

// Puts the unary's work into the host, and leaves the unary as it is.
void absorb(const Candidate& candidate) {
  Operation* host = candidate.host;
  if (candidate.attribute.empty()) {
    host->getResult(0).setType(candidate.unary->getResult(0).getType());
    return;
  }
  std::vector<kernels::Activation> chain = activations_of(host, candidate.attribute);
  const std::vector<kernels::Activation> added = chain_of(candidate.unary);
  chain.insert(candidate.attribute == kOnOutput ? chain.end() : chain.begin(), added.begin(), added.end());
  set_activations(host, candidate.attribute, chain);
}

Candidate tried(Candidate candidate) {
  Operation* host = candidate.host;
  const mlir::DictionaryAttr attributes = host->getDiscardableAttrDictionary();
  const Type type = host->getResult(0).getType();
  absorb(candidate);
  candidate.fused = candidate.host.call();
  host->setDiscardableAttrs(attributes);
  host->getResult(0).setType(type);
  return candidate;
}

std::optional<Candidate> into_producer(DeviceCall unary) {
  const bool is_cast = isa<plan::TypecastOp>(*unary);
  Value value = unary->getOperand(0);
  // A function of each element does not mind how they are arranged.
  while (!is_cast && value.hasOneUse() &&
         llvm::isa_and_present<plan::ReshapeOp, plan::PermuteOp>(value.getDefiningOp())) {
    value = value.getDefiningOp()->getOperand(0);
  }
  if (!value.hasOneUse() || !is_steady(value.getDefiningOp())) return std::nullopt;
  auto host = value.getDefiningOp<DeviceCall>();
  const Call call = host.call();
  const bool is_layer = host.traits().is_product;
  const bool is_binary = is_fusing_binary(call);
  const bool is_unary = call.is<kernels::Unary>() && !isa<plan::TypecastOp>(*host);
  if (!is_layer && !llvm::all_of(call.inputs, is_plain_float)) return std::nullopt;
  // A cast that widens would show bits which the graph has rounded away.
  if (is_cast) {
    const bool narrows =
        element_of(unary->getResult(0)).isBF16() && call.outputs[0].dtype == kernels::DataType::Float32;
    return narrows && is_binary ? std::optional(tried({"elementwise", unary, host})) : std::nullopt;
  }
  if (is_layer ? host->hasAttr(kOnOutput) || chain_of(unary).size() > 1 : !is_binary && !is_unary) return std::nullopt;
  return tried({is_layer ? "activation" : "elementwise", unary, host, kOnOutput});
}

std::optional<Candidate> into_user(DeviceCall unary) {
  Value result = unary->getResult(0);
  if (isa<plan::TypecastOp>(*unary) || !result.hasOneUse() || !element_of(result).isBF16()) return std::nullopt;
  auto host = dyn_cast<DeviceCall>(*result.user_begin());
  if (!host || !is_fusing_binary(host.call()) || !llvm::all_of(host.call().inputs, is_plain_float) ||
      shape_of(result) != shape_of(host->getResult(0))) {
    return std::nullopt;
  }
  return tried({"elementwise", unary, host, result.use_begin()->getOperandNumber() == 0 ? kOnFirst : kOnSecond});
}

bool is_fused_by_tt_mlir(const Candidate& candidate) {
  Operation* unary = candidate.unary;
  if (candidate.fusion != "activation") return false;
  return isa<plan::SigmoidOp, plan::SiluOp>(unary) ||
         (isa<plan::MatmulOp, plan::LinearOp>(*candidate.host) ? isa<plan::GeluOp>(unary)
                                                               : isa<plan::ReluOp, plan::Relu6Op>(unary));
}

// Within one kernel, nothing is rounded to bf16 between the two. A function that jumps would show that.
bool needs_rounding(const Candidate& candidate) {
  using enum kernels::UnaryFunction;
  const auto is_exact = [](const kernels::Activation& step) {
    return llvm::is_contained({Abs, Neg, Sign, Relu, Relu6, Floor, Ceil, Round, IsFinite, LogicalNot}, step.function);
  };
  const auto jumps = [](const kernels::Activation& step) {
    return llvm::is_contained({Floor, Ceil, Round, Trunc, Frac}, step.function);
  };
  const std::vector<kernels::Activation> chain = chain_of(candidate.unary);
  if (!element_of(candidate.unary->getResult(0)).isBF16()) return false;
  if (candidate.attribute.empty() || candidate.attribute == kOnOutput) return llvm::any_of(chain, jumps);
  return !llvm::all_of(chain, is_exact) &&
         isa<plan::EqualOp, plan::NotEqualOp, plan::LessOp, plan::LessEqualOp, plan::GreaterOp, plan::GreaterEqualOp,
             plan::RemainderOp, plan::FmodOp>(*candidate.host);
}

class Pricer {
 public:
  explicit Pricer(CostModel& costs) : costs_(&costs) {}

  // False if TTNN has no such op.
  bool request(Candidate& candidate) {
    for (const Call& call : {candidate.unary.call(), candidate.host.call(), candidate.fused}) {
      const kernels::Launches* launches = costs_->try_launches(call);
      if (launches == nullptr) return false;
      for (const kernels::DeviceOp& op : launches->ops) costs_->request(op);
    }
    return true;
  }

  double loss(Candidate& candidate) {
    return time_of(candidate.fused) - time_of(candidate.host.call()) - time_of(candidate.unary.call());
  }

 private:
  double time_of(const Call& call) {
    double ns = 0;
    for (const kernels::DeviceOp& op : costs_->launches(call).ops)
      ns += costs_->cost(op).ns + costs_->board().dispatch.kernel_gap_ns;
    return ns;
  }

  CostModel* costs_;
};

// An op takes part in one fusion in each round.
bool fuse_round(FuncOp function, std::optional<Candidate> (*find)(DeviceCall), const Target& target) {
  const bool is_timed = target.options.level > 0;
  Pricer pricer(*target.costs);
  std::vector<Candidate> candidates;
  mlir::OpBuilder builder(function.getContext());
  const auto fusion_of = [&](const Candidate& candidate) {
    return Fusion(GraphBuilder(builder, function.getLoc()), candidate.fusion, candidate.host, target);
  };
  for (DeviceCall op : function.getOps<DeviceCall>()) {
    if (!is_steady(op) || !isa<ElementwiseOp>(*op)) continue;
    const Call call = op.call();
    if (!call.is<kernels::Unary>() || !is_plain_float(call.inputs[0]) || !is_plain_float(call.outputs[0]) ||
        (!isa<plan::TypecastOp>(*op) && call.inputs[0].dtype != call.outputs[0].dtype)) {
      continue;
    }
    std::optional<Candidate> candidate = find(op);
    if (!candidate || !(is_timed || is_fused_by_tt_mlir(*candidate)) || !fusion_of(*candidate).allowed()) continue;
    if (const std::optional<std::string> rule = kernels::broken_operand_rule(candidate->fused)) {
      fusion_of(*candidate).refuse("in TTNN, " + *rule);
    } else if (needs_rounding(*candidate)) {
      fusion_of(*candidate).refuse("the second op depends on how the first one's result is rounded");
    } else if (is_timed ? pricer.request(*candidate) : target.costs->try_launches(candidate->fused) != nullptr) {
      candidates.push_back(std::move(*candidate));
    }
  }
  target.costs->simulate();

  llvm::DenseSet<Operation*> changed;
  for (Candidate& candidate : candidates) {
    if (changed.contains(candidate.unary) || changed.contains(candidate.host)) continue;
    const double loss = is_timed ? pricer.loss(candidate) : 0;
    if (is_timed && !(loss < 0)) {
      constexpr double kLeastShownNs = 50;
      fusion_of(candidate).refuse(
          fmt::format("with {} inside, it would be {}", candidate.unary->getName().stripDialect().str(),
                      loss < kLeastShownNs ? "no faster" : fmt::format("{:.1f} us slower", loss / 1000)));
      continue;
    }
    fusion_of(candidate).record_made();
    absorb(candidate);
    candidate.host->setLoc(fused_location(candidate.host, candidate.unary.getOperation()));
    changed.insert_range(std::array<Operation*, 2>{candidate.unary, candidate.host});
    candidate.unary->getResult(0).replaceAllUsesWith(candidate.unary->getOperand(0));
    candidate.unary->erase();
  }
  return !changed.empty();
}

}  // namespace

LogicalResult fuse_elementwise(FuncOp function, const Target& target) {
  if (target.options.level == 0) {
    fuse_round(function, into_producer, target);
    return success();
  }
  while (fuse_round(function, into_producer, target) || fuse_round(function, into_user, target)) continue;
  return success();
}

}  // namespace tensim::compiler
