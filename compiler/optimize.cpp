#include "compiler/optimize.h"

#include <fmt/format.h>

#include <cmath>

#include "compiler/emit/emit.h"
#include "compiler/fusions/fusions.h"
#include "compiler/placement/place.h"

namespace tensim::compiler {
namespace {

// The function, lowered with some fusions off.
struct Variant {
  std::vector<std::string> off;
  mlir::OwningOpRef<FuncOp> function;
  std::vector<FusionDecision> fusions;
  std::optional<Executable> executable;  // Unset if it does not compile.
  bool may_win = true;  // Otherwise it is timed only to be explained, which must not change the outcome.
};

class FusionSearch {
 public:
  FusionSearch(FuncOp function, const Target& target) : function_(function), target_(target), costs_(*target.costs) {}

  // Starts with every fusion, and drops the kind that hurts most until none does. With none, it is level 0.
  Variant best(std::vector<FusionSaving>& savings) {
    Variant best = lowered(target_.options.disabled_fusions);
    std::vector<FusionDecision> dropped;
    for (;;) {
      const double time = time_of(best, INFINITY);
      std::vector<Variant> rivals = rivals_of(best);
      for (const Variant& rival : rivals) request(rival, time);
      costs_.simulate();
      Variant* winner = nullptr;
      double fastest = time;
      savings.clear();
      for (Variant& rival : rivals) {
        const double rival_time = time_of(rival, time);
        if (rival.may_win && rival_time < fastest) std::tie(winner, fastest) = std::pair(&rival, rival_time);
        if (costs_.timing().explaining && &rival != &rivals.back() && std::isfinite(rival_time)) {
          savings.push_back({rival.off.back(), rival_time - time});
        }
      }
      if (winner == nullptr) break;
      for (FusionDecision decision : best.fusions) {
        if (!decision.refusal.empty() || !llvm::is_contained(winner->off, decision.fusion)) continue;
        decision.refusal = std::isfinite(time)
                               ? fmt::format("the model is {:.1f} us faster without it", (time - fastest) / 1000)
                               : "the model does not run with it";
        dropped.push_back(std::move(decision));
      }
      best = std::move(*winner);
    }
    std::erase_if(best.fusions, [&](const FusionDecision& decision) {
      return llvm::any_of(dropped, [&](const FusionDecision& other) { return other.fusion == decision.fusion; });
    });
    llvm::append_range(best.fusions, dropped);
    return best;
  }

 private:
  Variant lowered(std::vector<std::string> off) {
    Variant variant{std::move(off), function_.clone()};
    Target target = target_;
    target.options.disabled_fusions = variant.off;
    target.options.level =
        llvm::all_of(fusion_names(), [&](const std::string& name) { return llvm::is_contained(variant.off, name); })
            ? 0
            : 1;
    FusionLog log;
    target.log = &log;
    const mlir::ScopedDiagnosticHandler silence(function_.getContext(), [](mlir::Diagnostic&) {});
    if (succeeded(run_passes(Stage::Lower, *variant.function, target)))
      variant.executable = emit_executable(*variant.function, costs_);
    variant.fusions = std::move(log.decisions);
    return variant;
  }

  // Each lacks one more kind of fusion, and the last lacks them all.
  std::vector<Variant> rivals_of(const Variant& variant) {
    std::vector<Variant> rivals;
    for (const FusionKind& kind : fusion_kinds()) {
      const auto is_made = [&](const FusionDecision& decision) {
        return decision.fusion == kind.name && decision.refusal.empty();
      };
      const bool may_win = kind.may_hurt || !variant.executable;
      if (llvm::none_of(variant.fusions, is_made) || !(may_win || costs_.timing().explaining)) continue;
      std::vector<std::string> off = variant.off;
      off.push_back(kind.name.str());
      rivals.emplace_back(lowered(std::move(off))).may_win = may_win;
    }
    rivals.push_back(plain_ ? Variant() : lowered(fusion_names()));
    plain_ = true;
    return rivals;
  }

  // What is sure to be no faster than `to_beat` is not simulated.
  void request(const Variant& variant, double to_beat) {
    if (variant.executable && (costs_.timing().explaining || costs_.total_ns(*variant.executable) < to_beat))
      costs_.request(*variant.executable);
  }

  double time_of(const Variant& variant, double to_beat) {
    request(variant, to_beat);
    costs_.simulate();
    return variant.executable ? costs_.total_ns(*variant.executable) : INFINITY;
  }

  FuncOp function_;
  const Target& target_;
  CostModel& costs_;
  bool plain_ = false;  // Level 0 has been tried.
};

}  // namespace

FailureOr<Executable> lower(FuncOp function, const Target& target) {
  std::vector<StageText> stages;
  const auto keep = [&](const char* name) {
    constexpr int64_t kLargestKept = 1024;
    if (!target.costs->timing().for_export) return;
    llvm::raw_string_ostream text(stages.emplace_back(StageText{name}).text);
    function.print(text,
                   mlir::OpPrintingFlags().elideLargeElementsAttrs(kLargestKept).useLocalScope().enableDebugInfo());
  };
  keep("ttir");
  if (failed(run_passes(Stage::Prepare, function, target))) return failure();
  keep("ttir_decomposed");
  std::vector<FusionSaving> savings;
  Variant chosen = target.options.level > 0 ? FusionSearch(function, target).best(savings) : Variant();
  if (chosen.executable) {
    function = *chosen.function;
  } else {
    // This also gives the faults of a model that no fusion can save.
    Target plain = target;
    plain.options.level = 0;
    if (failed(run_passes(Stage::Lower, function, plain))) return failure();
  }
  keep("ttnn_unplaced");
  FailureOr<Executable> executable = place(function, target);
  if (failed(executable)) return failure();
  keep("ttnn");
  executable->stages = std::move(stages);
  executable->decisions.fusions = std::move(chosen.fusions);
  executable->decisions.savings = std::move(savings);
  return executable;
}

}  // namespace tensim::compiler
