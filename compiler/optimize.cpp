#include "compiler/optimize.h"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "base/error.h"
#include "compiler/emit/emit.h"
#include "compiler/fusions/fusions.h"
#include "compiler/fusions/pinned.h"
#include "compiler/placement/allocate.h"
#include "compiler/placement/place.h"
#include "compiler/placement/search_space.h"
#include "compiler/placement/stand_ins.h"
#include "compiler/repeats.h"

namespace tensim::compiler {
namespace {

// The function, lowered with some fusions off.
struct Variant {
  std::vector<std::string> off;
  int level = 0;
  mlir::OwningOpRef<FuncOp> function;
  std::vector<FusionDecision> fusions;
  std::optional<Executable> executable;  // Unset if it does not compile.
  RepeatedSteps repeated;                // In a shortened model, those that stand for the layers that were cut.
  bool may_win = true;  // Otherwise it is timed only to be explained, which must not change the outcome.
  std::string lacks;    // The one kind by which it differs from the variant that it competes with, if it is so.
  std::optional<Executable> placed;  // If it was, to see that it meets the overrides.
};

constexpr const char* kDoesNotRun = "the model does not run with it";

bool is_made_in(const Variant& variant, StringRef name) {
  return llvm::any_of(variant.fusions,
                      [&](const FusionDecision& each) { return each.fusion == name && each.refusal.empty(); });
}

std::vector<std::string> made_in(const Variant& variant) {
  std::vector<std::string> names = fusion_names();
  std::erase_if(names, [&](const std::string& name) { return !is_made_in(variant, name); });
  return names;
}

// The fusions of each kind that `before` has and `after` has not.
std::vector<FusionDecision> records_of_dropped(const Variant& before, const Variant& after, const std::string& reason) {
  const std::vector<std::string> kept = made_in(after);
  std::vector<FusionDecision> dropped;
  for (const FusionDecision& decision : before.fusions) {
    const bool is_off = after.level < before.level || llvm::is_contained(after.off, decision.fusion) ||
                        llvm::is_contained(after.off, kAllFusions);
    if (decision.refusal.empty() && is_off && !llvm::is_contained(kept, decision.fusion))
      dropped.push_back({decision.fusion, decision.source, reason});
  }
  return dropped;
}

// The variant's own records of those kinds would only say that they are switched off.
void replace_records(Variant& variant, const std::vector<FusionDecision>& dropped) {
  std::erase_if(variant.fusions, [&](const FusionDecision& decision) {
    return llvm::any_of(dropped, [&](const FusionDecision& other) { return other.fusion == decision.fusion; });
  });
  llvm::append_range(variant.fusions, dropped);
}

// The steps that an override names, among those with these ids.
std::vector<const Step*> named_by(const Override& pin, const Executable& executable, ArrayRef<std::string> ids) {
  std::vector<const Step*> named;
  for (const auto [step, id] : llvm::zip_equal(executable.steps, ids)) {
    if (is_named(step, id, pin.match)) named.push_back(&step);
  }
  return named;
}

// The origins of the steps of `fused` that have taken in an op of `apart`, and so left an override without a match.
std::set<std::string> places_of_lost_ops(const Executable& apart, const Executable& fused, ArrayRef<Override> pins) {
  const std::vector<std::string> apart_ids = step_ids(apart);
  const std::vector<std::string> fused_ids = step_ids(fused);
  std::set<std::string> lost;
  for (const Override& pin : pins) {
    if (!named_by(pin, fused, fused_ids).empty()) continue;
    for (const Step* step : named_by(pin, apart, apart_ids))
      lost.insert(step->source.origins.begin(), step->source.origins.end());
  }
  std::set<std::string> places;
  for (const Step& step : fused.steps) {
    if (llvm::any_of(step.source.origins, [&](const std::string& origin) { return lost.contains(origin); }))
      places.insert(step.source.origins.begin(), step.source.origins.end());
  }
  return places;
}

class FusionSearch {
 public:
  FusionSearch(FuncOp function, const Target& target, int64_t cut_layers = 0)
      : function_(function),
        target_(target),
        costs_(*target.costs),
        off_(target.options.disabled_fusions),
        cut_layers_(cut_layers) {}

  // Overrides that suit the fused graph change no fusion. Otherwise the fusions that are in their way are held back.
  Variant chosen(std::vector<FusionSaving>& savings) {
    const auto search = [&] { return target_.options.level > 0 ? best(savings) : at_level_0(); };
    std::optional<Variant> quickly = best_of_few_layers(savings);
    Variant free = quickly ? std::move(*quickly) : search();
    const size_t faults = target_.options.overrides.empty() || !free.executable ? 0 : override_faults(free);
    if (faults == 0) return free;
    auto [held, fewest] = around_overrides();
    if (fewest >= faults) return free;
    off_ = held.off;
    has_tried_level_0_ = false;
    Variant again = search();
    if (override_faults(again) <= fewest) return again;
    savings.clear();
    return std::move(held);
  }

  // Level 0's fusions are not timed. One is left out only if the model does not run with it.
  Variant at_level_0() {
    Variant whole = lowered(off_, 0);
    if (runs(whole)) return whole;
    std::vector<std::string> names = made_in(whole);
    names.emplace_back(kAllFusions);
    for (const std::string& name : names) {
      Variant rest = without(whole, name);
      if (!runs(rest)) continue;
      replace_records(rest, records_of_dropped(whole, rest, kDoesNotRun));
      return rest;
    }
    return whole;
  }

  Variant untimed() {
    if (target_.options.level == 0) return at_level_0();
    Variant whole = lowered(off_, 1);
    return whole.executable ? std::move(whole) : at_level_0();
  }

  std::vector<FusionSaving> savings_of(const Variant& variant) {
    std::vector<FusionSaving> savings;
    for (const std::string& name : made_in(variant)) {
      const double saved = time_of(without(variant, name), INFINITY) - time_of(variant, INFINITY);
      if (std::isfinite(saved)) savings.push_back({name, saved});
    }
    return savings;
  }

  // Starts with every fusion, and drops the kind that hurts most until none does. Level 0 competes, as does no fusion.
  Variant best(std::vector<FusionSaving>& savings) {
    Variant best = lowered(off_, 1);
    dropped_.clear();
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
        if (rival.may_win && rival_time < fastest && !loses_once_placed(rival, best))
          std::tie(winner, fastest) = std::pair(&rival, rival_time);
        if (costs_.timing().explaining && !rival.lacks.empty() && std::isfinite(rival_time))
          savings.push_back({rival.lacks, rival_time - time});
      }
      if (winner == nullptr) break;
      const std::string reason = std::isfinite(time)
                                     ? fmt::format("the model is {:.1f} us faster without it", (time - fastest) / 1000)
                                     : kDoesNotRun;
      llvm::append_range(dropped_, records_of_dropped(best, *winner, reason));
      best = std::move(*winner);
    }
    replace_records(best, dropped_);
    return best;
  }

 private:
  // Chooses the kinds of fusion on a shortened model, and lowers the whole one just once.
  std::optional<Variant> best_of_few_layers(std::vector<FusionSaving>& savings) {
    const std::optional<ShortenedModel> model = target_.options.level > 0 ? shortened(function_) : std::nullopt;
    if (!model) return std::nullopt;
    Target plain = target_;
    plain.options.overrides.clear();
    FusionSearch few(model->function.get(), plain, model->left_out);
    const Variant choice = few.best(savings);
    Variant whole = lowered(choice.off, choice.level);
    if (!std::isfinite(time_of(whole, INFINITY))) return std::nullopt;
    // The whole model's records say where a kind would have applied, unless its level has no such kind.
    for (const std::string& name : fusion_names()) {
      const auto is_of_kind = [&](const FusionDecision& each) { return each.fusion == name; };
      const auto reason = llvm::find_if(few.dropped_, is_of_kind);
      if (reason == few.dropped_.end()) continue;
      if (llvm::none_of(whole.fusions, is_of_kind)) whole.fusions.push_back(*reason);
      for (FusionDecision& decision : llvm::make_filter_range(whole.fusions, is_of_kind))
        decision.refusal = reason->refusal;
    }
    return whole;
  }

  Variant lowered(std::vector<std::string> off, int level) {
    Target target = target_;
    target.options.disabled_fusions = off;
    const auto is_off = [&](const FusionKind& kind) { return is_switched_off(target.options, kind.name); };
    // Without fusions, every level gives the same graph.
    target.options.level = llvm::all_of(fusion_kinds(), is_off) ? 0 : level;
    Variant variant{std::move(off), target.options.level, function_.clone()};
    FusionLog log;
    target.log = &log;
    const mlir::ScopedDiagnosticHandler silence(function_.getContext(), [](mlir::Diagnostic&) {});
    EmitTrace trace;
    // Overrides find their steps by name.
    const auto emit = target.options.overrides.empty() ? emit_steps : emit_executable;
    if (succeeded(run_passes(Stage::Lower, *variant.function, target)))
      variant.executable = emit(*variant.function, costs_, &trace);
    variant.repeated.more_times = cut_layers_;
    for (auto [index, op] : llvm::enumerate(trace.steps)) {
      if (cut_layers_ > 0 && stands_for_cut_layers(op)) variant.repeated.steps.push_back(index);
    }
    variant.fusions = std::move(log.decisions);
    return variant;
  }

  Variant without(const Variant& variant, const std::string& name) {
    std::vector<std::string> off = variant.off;
    off.push_back(name);
    return lowered(std::move(off), variant.level);
  }

  // 0 if the overrides can be met. Otherwise 1, and one more for each that matches no op.
  size_t override_faults(Variant& variant) {
    if (!variant.executable) return SIZE_MAX;
    const std::vector<Override>& pins = target_.options.overrides;
    const std::vector<std::string> ids = step_ids(*variant.executable);
    const size_t unmatched =
        llvm::count_if(pins, [&](const Override& pin) { return named_by(pin, *variant.executable, ids).empty(); });
    if (unmatched > 0) return unmatched + 1;
    const mlir::ScopedDiagnosticHandler silence(function_.getContext(), [](mlir::Diagnostic&) {});
    const mlir::OwningOpRef<FuncOp> copy = variant.function.get().clone();
    FailureOr<Executable> placed = place(*copy, target_);
    if (failed(placed)) return 1;
    try {
      if (llvm::any_of(pins, [](const Override& pin) { return pin.kernel.has_value(); })) {
        Executable with_kernels = *placed;
        stand_in(with_kernels, pins, costs_);
      }
    } catch (const Error&) {
      return 1;
    }
    variant.placed = std::move(*placed);
    return 0;
  }

  // From the raw graph, lets in each kind of fusion wherever the overrides fare no worse with it. Gives their faults
  // too.
  std::pair<Variant, size_t> around_overrides() {
    const int level = std::min(target_.options.level, 1);
    std::vector<std::string> names;
    std::vector<std::string> off = off_;
    for (const FusionKind& kind : fusion_kinds()) {
      if (kind.level <= level) off.push_back(held_back(names.emplace_back(kind.name)));
    }
    Variant kept = lowered(off, level);
    size_t fewest = override_faults(kept);
    const auto keep_if_no_worse = [&](Variant& trial, const std::string& name) {
      const size_t faults = is_made_in(trial, name) ? override_faults(trial) : fewest;
      if (faults > fewest) return false;
      fewest = faults;
      kept = std::move(trial);
      return true;
    };
    for (const std::string& name : names) {
      off = kept.off;
      std::erase(off, held_back(name));
      Variant everywhere = lowered(off, level);
      if (keep_if_no_worse(everywhere, name) || !everywhere.executable) continue;
      for (const std::string& origin :
           places_of_lost_ops(*kept.executable, *everywhere.executable, target_.options.overrides)) {
        off.push_back(held_back(name, origin));
      }
      Variant elsewhere = lowered(off, level);
      keep_if_no_worse(elsewhere, name);
    }
    return {std::move(kept), fewest};
  }

  bool loses_once_placed(const Variant& rival, const Variant& best) {
    const auto is_lacking = [&](const FusionKind& kind) { return kind.pays_in_l1 && kind.name == rival.lacks; };
    if (target_.options.level < 2 || !best.executable || llvm::none_of(fusion_kinds(), is_lacking)) return false;
    const mlir::ScopedDiagnosticHandler silence(function_.getContext(), [](mlir::Diagnostic&) {});
    const auto placed_ns = [&](const Variant& variant) -> double {
      const mlir::OwningOpRef<FuncOp> copy = variant.function.get().clone();
      const FailureOr<Executable> placed = place(*copy, target_);
      return succeeded(placed) ? costs_.total_ns(*placed) : INFINITY;
    };
    return placed_ns(best) < placed_ns(rival);
  }

  // Without simulating it.
  bool runs(const Variant& variant) {
    return variant.executable && llvm::all_of(variant.executable->steps, [&](const Step& step) {
             return llvm::all_of(step.device_ops, [&](const kernels::DeviceOp& op) {
               return costs_.l1_buffers(op) <= costs_.board().l1_free();
             });
           });
  }

  // Each lacks one more kind of fusion. The first time, level 0 and the graph without fusions follow.
  std::vector<Variant> rivals_of(const Variant& variant) {
    std::vector<Variant> rivals;
    for (const FusionKind& kind : fusion_kinds()) {
      const bool may_win = kind.may_hurt || !variant.executable;
      if (!is_made_in(variant, kind.name) || !(may_win || costs_.timing().explaining)) continue;
      Variant& rival = rivals.emplace_back(without(variant, kind.name.str()));
      rival.may_win = may_win;
      rival.lacks = kind.name.str();
    }
    if (std::exchange(has_tried_level_0_, true) || variant.level == 0) return rivals;
    rivals.push_back(at_level_0());
    if (!made_in(rivals.back()).empty()) rivals.push_back(without(variant, kAllFusions));
    return rivals;
  }

  // What is sure to be no faster than `to_beat` is not simulated.
  void request(const Variant& variant, double to_beat) {
    if (variant.executable &&
        (costs_.timing().explaining || costs_.total_ns(*variant.executable, variant.repeated) < to_beat))
      costs_.request(*variant.executable);
  }

  double time_of(const Variant& variant, double to_beat) {
    request(variant, to_beat);
    costs_.simulate();
    return variant.executable ? costs_.total_ns(*variant.executable, variant.repeated) : INFINITY;
  }

  FuncOp function_;
  const Target& target_;
  CostModel& costs_;
  std::vector<std::string> off_;  // In every variant.
  int64_t cut_layers_;
  std::vector<FusionDecision> dropped_;  // By `best`, each with the reason.
  bool has_tried_level_0_ = false;
};

// This also gives the faults of a model that no fusion can save.
LogicalResult lower_without_fusions(FuncOp function, Target target) {
  target.options.level = 0;
  target.options.disabled_fusions = {kAllFusions};
  return run_passes(Stage::Lower, function, target);
}

}  // namespace

FailureOr<Executable> lower_unplaced(FuncOp function, const Target& target) {
  if (failed(run_passes(Stage::Prepare, function, target))) return failure();
  const Variant fused = FusionSearch(function, target).untimed();
  if (!fused.executable && failed(lower_without_fusions(function, target))) return failure();
  std::optional<Executable> executable = emit_executable(fused.executable ? *fused.function : function, *target.costs);
  if (!executable) return failure();
  return std::move(*executable);
}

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
  FusionSearch search(function, target);
  Variant chosen = search.chosen(savings);
  if (target.options.level == 0 && target.costs->timing().explaining) savings = search.savings_of(chosen);
  if (chosen.executable) {
    function = *chosen.function;
  } else if (failed(lower_without_fusions(function, target))) {
    return failure();
  }
  keep("ttnn_unplaced");
  // An export shows the function as placed.
  const bool is_placed = chosen.placed && !target.costs->timing().for_export;
  FailureOr<Executable> executable =
      is_placed ? FailureOr<Executable>(std::move(*chosen.placed)) : place(function, target);
  if (failed(executable)) return failure();
  keep("ttnn");
  executable->stages = std::move(stages);
  executable->decisions.fusions = std::move(chosen.fusions);
  executable->decisions.savings = std::move(savings);
  return executable;
}

}  // namespace tensim::compiler
