#include "compiler/import/stablehlo/walker.h"

#include <fmt/format.h>
#include <llvm/ADT/ScopeExit.h>

#include "base/error.h"
#include "compiler/approximations.h"
#include "compiler/import/stablehlo/settings.h"
#include "compiler/import/ttir/stages.h"

namespace tensim::compiler::stablehlo {
namespace {

constexpr int64_t kMostOps = 500'000;
constexpr int kDeepestCall = 64;

bool is_empty(Type type) {
  const auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && tensor.hasStaticShape() && llvm::is_contained(tensor.getShape(), 0);
}

// A composite and a custom call go by their own names. CHLO's functions may come under MHLO's names.
std::string rule_name(Operation* op) {
  if (is(op, "composite")) return text(op, "name").str();
  const StringRef target = is(op, "custom_call") ? text(op, "call_target_name") : name_of(op);
  if (target == "annotate_device_placement") return "stablehlo.optimization_barrier";
  if (target == "Sharding" || target == "xla.sdy.FuncResultSharding") return "sdy.sharding_constraint";
  return target.starts_with("mhlo.") && target != "mhlo.topk" ? "chlo." + target.split('.').second.str() : target.str();
}

void expect_supported_types(Operation* op) {
  for (const Type type :
       llvm::concat<Type>(llvm::to_vector(op->getResultTypes()), llvm::to_vector(op->getOperandTypes()))) {
    if (const std::optional<std::string> fault = type_fault(type)) throw Refusal(*fault);
  }
}

}  // namespace

const RuleTable& all_rules() {
  static const RuleTable kRules = [] {
    RuleTable rules;
    for (const auto add : {add_elementwise, add_bit_ops, add_shape_ops, add_products, add_reductions, add_sorts,
                           add_windows, add_indexing, add_composites, add_custom_calls, add_collectives})
      add(rules);
    return rules;
  }();
  return kRules;
}

std::optional<std::string> type_fault(Type type) {
  const std::optional<std::string> fault = fault_of(is_empty(type) ? cast<RankedTensorType>(type).clone(1) : type);
  if (!fault) return std::nullopt;
  std::string text;
  llvm::raw_string_ostream(text) << type << ' ' << *fault;
  return text;
}

Values Walker::call(FuncOp function, ValueRange arguments, const Place& caller) {
  if (!function || !function.getBody().hasOneBlock()) throw Refusal("its function has no body of one block");
  if (depth_ == kDeepestCall) throw Error("calls nest more than {} deep; recursion is not supported", kDeepestCall);
  ++depth_;
  Frame frame;
  frame.caller = caller;
  Values results = run(function.getBody(), arguments, frame);
  --depth_;
  return results;
}

Values Walker::run(mlir::Region& region, ValueRange arguments, Frame& frame) {
  const auto values_of = [&](ValueRange sources) {
    return llvm::map_to_vector(sources, [&](Value source) { return frame.values.lookup(source); });
  };
  mlir::Block& body = region.front();
  for (auto [source, value] : llvm::zip_equal(body.getArguments(), arguments)) frame.values[source] = value;
  for (Operation& op : llvm::drop_end(body)) {
    if (++ops_ > kMostOps) throw Error("the model has more than {} ops; compile a part", kMostOps);
    Visit visit{&op, values_of(op.getOperands()), frame, place_of(&op, frame.caller)};
    Values results;
    try {
      results = convert(visit);
    } catch (const Refusal& refusal) {
      results = refuse(visit, refusal.what());
    }
    for (auto [source, value] : llvm::zip_equal(op.getResults(), results))
      frame.values[source] = is_empty(source.getType()) ? nullptr : value;
  }
  return values_of(body.back().getOperands());
}

Values Walker::convert(Visit& visit) {
  Operation* op = visit.op;
  if (isa<mlir::func::CallOp>(op)) return inline_callee(visit, "callee");
  const auto rule = all_rules().all().find(rule_name(op));
  const bool has_rule = rule != all_rules().all().end();
  if (is(op, "composite")) return composite(visit, has_rule ? &rule->second : nullptr);
  // StableHLO's own test programs check their results in these.
  if (is(op, "custom_call") && text(op, "call_target_name").starts_with("check.") && op->getNumResults() == 0)
    return {};
  if (!has_rule && !is(op, "while") && !is(op, "case") && !is(op, "if"))
    throw Refusal("docs/jax.md lists the ops that are");
  expect_supported_types(op);
  if (!has_rule) return is(op, "while") ? loop(visit) : branch(visit);
  return llvm::all_of(op->getResultTypes(), is_empty) ? Values(op->getNumResults()) : apply(rule->second, visit);
}

// Its decomposition says what it means, so that serves wherever the one op does not.
Values Walker::composite(Visit& visit, const RuleTable::Rule* rule) {
  if (rule != nullptr) {
    try {
      expect_supported_types(visit.op);
      return apply(*rule, visit);
    } catch (const Refusal&) {
      return inline_callee(visit, "decomposition");
    }
  }
  return inline_callee(visit, "decomposition");
}

Values Walker::apply(const RuleTable::Rule& rule, Visit& visit) {
  const auto used = [&](ValueRange values) {
    return llvm::map_to_vector(values, [&](Value value) { return segments_.use(value); });
  };
  ++open_rules_;
  const llvm::scope_exit close([&] { --open_rules_; });
  const auto run_region = [&](mlir::Region& region, ValueRange arguments) {
    // Its ops are named after the op that holds them.
    const Place outer = std::exchange(visit.frame.caller, Place{visit.frame.caller.module, visit.place.line});
    Values results = used(run(region, arguments, visit.frame));
    visit.frame.caller = outer;
    return results;
  };
  Location location = location_of(visit.op, visit.place);
  if (!approximation_.empty()) location = with_approximation(location, approximation_);
  Lowering lowering(GraphBuilder(segments_.builder(), location), visit.op, used(visit.in),
                    {run_region, [&](Value value) { return segments_.known().of(value); }, open_rules_ > 1});
  Values results = rule(lowering);
  if (results.size() != visit.op->getNumResults()) throw Refusal("it has the wrong number of results");
  return results;
}

Values Walker::inline_callee(Visit& visit, StringRef attribute_name) {
  const auto name = cast<mlir::FlatSymbolRefAttr>(attribute(visit.op, attribute_name));
  return call(symbols_.lookupNearestSymbolFrom<FuncOp>(visit.op->getParentOfType<FuncOp>(), name), visit.in,
              visit.place);
}

Values Walker::refuse(Visit& visit, StringRef reason) {
  const Location location = location_of(visit.op, visit.place);
  mlir::emitError(location) << (is(visit.op, "custom_call")
                                    ? "the custom call " + text(visit.op, "call_target_name").str()
                                    : rule_name(visit.op))
                            << " is not supported: " << reason;
  return llvm::map_to_vector(visit.op->getResultTypes(), [&](Type type) -> Value {
    return is_supported_type(type) ? ttir::FullOp::create(segments_.builder(), location, type, 0.0).getResult()
                                   : nullptr;
  });
}

}  // namespace tensim::compiler::stablehlo
