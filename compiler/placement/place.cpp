#include "compiler/placement/place.h"

#include <fmt/format.h>
#include <mlir/IR/IRMapping.h>

#include <cmath>

#include "base/error.h"
#include "compiler/dialects/calls.h"
#include "compiler/emit/emit.h"
#include "compiler/passes/constants.h"
#include "compiler/passes/rewriting.h"
#include "compiler/placement/allocate.h"
#include "compiler/placement/offers.h"
#include "compiler/placement/planner.h"
#include "compiler/placement/search_space.h"
#include "compiler/placement/tuner.h"
#include "kernels/matmul/matmul/op.h"

namespace tensim::compiler {
namespace {

using kernels::Call;
using kernels::MemoryConfig;

bool has_weights(Operation* op) { return traits_of(op).is_product; }

bool takes(Operation* op, const Step& step, const Override& part, const sim::Board& board) {
  if (part.fidelity || part.fp32_dest_acc) return op->hasAttr("compute_config");
  if (part.weight_dtype) return has_weights(op) && !element_of(op->getOperand(1)).isInteger();
  if (part.dtype) return chooses_format(op);
  if (part.memory || part.sharding == kernels::MemoryLayout::Interleaved) return true;
  const kernels::ChoiceContext context{std::vector(step.inputs.size(), kernels::Freedom::Any), kernels::Freedom::Any,
                                       board.grid, true};
  return llvm::any_of(kernels::choices(step.call, board, context), [&](const Call& choice) {
    if (part.variant) return choice.is<kernels::Matmul>();
    if (part.config.empty()) return choice.outputs[0].sharded() || (part.grid && !kernels::settings_of(choice).empty());
    return llvm::any_of(kernels::settings_of(choice),
                        [&](const kernels::Setting& own) { return own.name == part.config[0].name; });
  });
}

void pin_compute_config(Operation* op, const Override& pin) {
  if (!pin.fidelity && !pin.fp32_dest_acc) return;
  kernels::ComputeConfig config = op->getAttrOfType<plan::ComputeConfigAttr>("compute_config").value();
  config.fidelity = pin.fidelity.value_or(config.fidelity);
  config.fp32_dest_acc = pin.fp32_dest_acc.value_or(config.fp32_dest_acc);
  op->setAttr("compute_config", plan::ComputeConfigAttr::of(op->getContext(), config));
}

// A plan, written into a copy of the function.
class Placed {
 public:
  Placed(FuncOp function, const Executable& base, ArrayRef<Operation*> ops, const Planner& planner, CostModel& costs) {
    mlir::IRMapping copies;
    function_ = function.clone(copies);
    for (size_t index = 0; index < ops.size(); ++index) {
      Operation* op = copies.lookup(ops[index]->getResult(0)).getDefiningOp();
      const Step& step = base.steps[index];
      steps_[op] = index;
      if (is_view(step)) {
        op->getResult(0).setType(with_memory(op->getResult(0), spec_of(op->getOperand(0)).memory));
      } else {
        write(op, index, step, planner);
      }
    }
    update_signature(*function_);
    emit(costs);
  }

  void add_moves(const std::set<TensorId>& tensors, CostModel& costs) {
    for (const TensorId id : tensors) {
      Value value = trace_.tensors[id];
      mlir::OpBuilder builder(value.getContext());
      builder.setInsertionPointAfterValue(value);
      auto made = plan::MoveOp::create(builder, value.getLoc(), value.getType(), value);
      value.replaceAllUsesExcept(made, made);
      steps_[made] = steps_.lookup(value.getDefiningOp());
      tensors_[made] = tensors_.lookup(value);
    }
    emit(costs);
  }

  // Only the plan that is taken needs its names and its instructions.
  Executable whole(const Executable& base, CostModel& costs) {
    Executable all = emit_executable(*function_, costs, &trace_).value();
    for (auto [index, step] : llvm::enumerate(all.steps)) step.id = base.steps[planned_step(index)].id;
    all.decisions = std::move(executable_->decisions);
    return all;
  }

  [[nodiscard]] FuncOp function() { return *function_; }
  [[nodiscard]] std::optional<Executable>& executable() { return executable_; }

  // The step of the plan that one of the Executable's is, or serves as a copy.
  [[nodiscard]] size_t planned_step(size_t step) const { return steps_.at(trace_.steps[step]); }
  // Unset for what lies only between an op and its copy.
  [[nodiscard]] std::optional<TensorId> planned_tensor(TensorId tensor) const {
    const auto found = tensors_.find(trace_.tensors[tensor]);
    return found == tensors_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  void emit(CostModel& costs) { executable_ = emit_steps(*function_, costs, &trace_); }

  void write(Operation* op, size_t index, const Step& step, const Planner& planner) {
    const Call& call = planner.call(index);
    mlir::OpBuilder builder(op);
    const auto copy = [&](Value value, const MemoryConfig& memory) {
      auto made = plan::ToMemoryOp::create(builder, op->getLoc(), with_memory(value, memory), value);
      steps_[made] = index;
      return made;
    };
    for (mlir::OpOperand& use : op->getOpOperands()) {
      const size_t place = use.getOperandNumber();
      const MemoryConfig wanted = place < call.inputs.size() ? call.inputs[place].memory : MemoryConfig();
      if (spec_of(use.get()).memory == wanted) continue;
      const auto same = llvm::find_if(op->getOperands().take_front(place), [&](Value earlier) {
        auto made = earlier.getDefiningOp<plan::ToMemoryOp>();
        return made && made.getInput() == use.get() && spec_of(earlier).memory == wanted;
      });
      const bool is_done = same != op->getOperands().take_front(place).end();
      use.set(is_done ? *same : copy(use.get(), wanted).getResult());
      if (!is_done && wanted.buffer == kernels::BufferType::Dram && wanted.shard) {
        use.get().getDefiningOp()->setAttr(kEvaluatedOnce, builder.getUnitAttr());
      }
    }
    cast<DeviceCall>(op).configure(call);
    builder.setInsertionPointAfter(op);
    for (auto [result, spec, tensor] : llvm::zip_equal(op->getResults(), call.outputs, step.outputs)) {
      Value kept = result;
      kept.setType(with_memory(kept, spec.memory));
      if (spec.memory != planner.memory(tensor)) {
        auto made = copy(kept, planner.memory(tensor));
        kept.replaceAllUsesExcept(made, made);
        kept = made;
      }
      tensors_[kept] = tensor;
    }
  }

  mlir::OwningOpRef<FuncOp> function_;
  llvm::DenseMap<Operation*, size_t> steps_;
  llvm::DenseMap<Value, TensorId> tensors_;
  EmitTrace trace_;
  std::optional<Executable> executable_;
};

class Placer {
 public:
  Placer(FuncOp function, const Target& target) : function_(function), target_(target), costs_(*target.costs) {}

  FailureOr<Executable> run() {
    if (!emit()) return failure();
    if (!target_.options.overrides.empty() && !pin_arithmetic()) return failure();
    const bool is_pinned = llvm::any_of(pins_, [](const Override& pin) { return pin.pins_placement(); });
    if (target_.options.level < 2 && !is_pinned && !costs_.timing().explaining) return std::move(*base_);

    // Without a trace, a launch costs little while the host runs ahead, and its whole time once it has fallen behind.
    const sim::DispatchConfig& dispatch = costs_.board().dispatch;
    const SearchSpace space(*base_, pins_, target_.options.level, costs_.board());
    std::optional<Placed> best = plan(space, dispatch.kernel_gap_ns);
    if (!costs_.timing().traced && target_.options.level > 1) keep_faster(best, plan(space, dispatch.host_enqueue_ns));
    if (!best && is_pinned) best = plan(space, dispatch.kernel_gap_ns, /*isolates_pins=*/true);
    if (target_.options.level > 1)
      keep_faster(best, plan(SearchSpace(*base_, pins_, 1, costs_.board()), dispatch.kernel_gap_ns));
    if (!best && is_pinned)
      throw Error("the overrides are each legal, but their tensors and buffers do not fit L1 together{}", trouble_);
    // An op that cannot run is reported when the model is simulated.
    if (!best) return std::move(*base_);
    if (costs_.timing().explaining) settle_offers(*base_, costs_, best->executable()->decisions.placements);
    Executable executable = best->whole(*base_, costs_);
    function_.getBody().takeBody(best->function().getBody());
    update_signature(function_);
    return executable;
  }

 private:
  bool emit() {
    base_ = emit_executable(function_, costs_, &(trace_ = {}));
    pins_.assign(trace_.steps.size(), {});
    if (!base_) return false;
    for (auto [step, id] : llvm::zip_equal(base_->steps, step_ids(*base_))) step.id = id;
    return true;
  }

  bool pin_arithmetic() {
    const auto match = [&] {
      pins_ = overrides_by_step(*base_, target_.options.overrides, [&](size_t step, const Override& part) {
        return takes(trace_.steps[step], base_->steps[step], part, costs_.board());
      });
    };
    match();
    if (llvm::none_of(pins_, pins_arithmetic)) return true;
    llvm::DenseMap<Operation*, Override> by_op;
    for (auto [op, pin] : llvm::zip_equal(trace_.steps, pins_)) {
      by_op[op] = pin;
      if (pin.weight_dtype) set_weight_format(op, *pin.weight_dtype);
      if (pin.dtype) set_format(op, *pin.dtype);
    }
    // TTNN's own fidelities follow the formats.
    if (failed(set_compute_configs(function_, target_))) return false;
    for (auto [op, pin] : llvm::zip_equal(trace_.steps, pins_)) {
      pin_compute_config(op, pin);
      op->removeAttr("program_config");
    }
    if (failed(const_eval(function_, target_)) || failed(choose_matmul_configs(function_, target_)) || !emit())
      return false;
    for (auto [op, pin] : llvm::zip_equal(trace_.steps, pins_)) pin = by_op.lookup(op);
    return true;
  }

  // The tensors of a pinned op may be in the way of its neighbours, or leave it too little room.
  void keep_around_pins_in_dram(Planner& planner) const {
    for (const auto& [step, pin] : llvm::zip_equal(base_->steps, pins_)) {
      if (!pin.pins_placement()) continue;
      for (const TensorId id : llvm::concat<const TensorId>(step.inputs, step.outputs)) planner.keep_in_dram(id);
    }
  }

  void keep_faster(std::optional<Placed>& best, std::optional<Placed> rival) {
    if (rival && (!best || costs_.total_ns(*rival->executable()) < costs_.total_ns(*best->executable())))
      best = std::move(rival);
  }

  // Each clash in L1 takes something from the plan, until there is none or no plan.
  std::optional<Placed> plan(const SearchSpace& space, double launch_ns, bool isolates_pins = false) {
    Planner planner(*base_, space.choices(), space.movable(), costs_);
    if (isolates_pins) keep_around_pins_in_dram(planner);
    std::map<TensorId, size_t> spills;
    while (planner.solve(launch_ns)) {
      Placed placed(function_, *base_, trace_.steps, planner, costs_);
      if (!placed.executable()) return std::nullopt;
      Allocation allocation = allocate(placed);
      std::optional<size_t> shrunk;
      for (const Clash& clash : allocation.clashes) {
        const size_t step = placed.planned_step(clash.step);
        if (shrunk == step) continue;
        if (had_better_shrink(*placed.executable(), clash, planner.call(step), *space.choices()[step])) {
          planner.forbid_choice(*(shrunk = step));
          continue;
        }
        trouble_ = fmt::format(", at {}", base_->steps[step].source.name);
        if (clash.victim) spills[*placed.planned_tensor(*clash.victim)] = step;
        clash.victim ? planner.keep_in_dram(*placed.planned_tensor(*clash.victim)) : planner.forbid_choice(step);
      }
      if (!allocation.clashes.empty()) continue;
      undo_needless_spills(planner, launch_ns, spills, placed, allocation);
      Tuner tuner(*base_, space, planner, costs_);
      if (tuner.run(rooms_of(placed, allocation))) take_tuned(planner, placed, allocation);
      Executable& executable = *placed.executable();
      executable.decisions.l1 = std::move(allocation.plan);
      executable.decisions.placements = decisions(planner, tuner, spills);
      costs_.request(executable);
      costs_.simulate();
      return placed;
    }
    return std::nullopt;
  }

  // A tensor was spilled for the sake of a plan that has changed since. The largest are tried in L1 again, each with
  // its likes from other layers.
  void undo_needless_spills(Planner& planner, double launch_ns, std::map<TensorId, size_t>& spills, Placed& placed,
                            Allocation& allocation) {
    constexpr size_t kMostTries = 6;
    std::vector<std::vector<TensorId>> groups;
    for (const auto& [id, step] : spills) {
      const auto alike = llvm::find_if(groups, [&](const std::vector<TensorId>& group) {
        return base_->tensors[group[0]].spec == base_->tensors[id].spec &&
               base_->steps[spills.at(group[0])].call == base_->steps[step].call;
      });
      (alike == groups.end() ? groups.emplace_back() : *alike).push_back(id);
    }
    std::ranges::sort(groups, std::greater(), [&](const std::vector<TensorId>& group) {
      return std::pair(base_->tensors[group[0]].spec.size() * std::ssize(group), group[0]);
    });
    for (const std::vector<TensorId>& group : groups | std::views::take(kMostTries)) {
      const double best_ns = planner.total_ns();
      const std::vector<size_t> best = planner.picks();
      for (const TensorId id : group) planner.let_leave_dram(id);
      if (planner.solve(launch_ns) && planner.total_ns() < best_ns && take_if_it_fits(planner, placed, allocation)) {
        for (const TensorId id : group) spills.erase(id);
      } else {
        for (const TensorId id : group) planner.keep_in_dram(id);
        planner.go_back_to(best, best_ns);
      }
    }
  }

  // Replaces `placed` and `allocation` by those of the planner's present plan, unless some of its steps clash.
  bool take_if_it_fits(
      const Planner& planner, Placed& placed, Allocation& allocation,
      llvm::function_ref<void(size_t step)> on_clash = [](size_t) {}) {
    Placed trial(function_, *base_, trace_.steps, planner, costs_);
    if (!trial.executable()) return false;
    Allocation again = allocate(trial);
    for (const Clash& clash : again.clashes) on_clash(trial.planned_step(clash.step));
    if (!again.clashes.empty()) return false;
    placed = std::move(trial);
    allocation = std::move(again);
    return true;
  }

  // Smaller buffers cost a part of the op's time, and a spill the victim's way to DRAM and back.
  bool had_better_shrink(const Executable& executable, const Clash& clash, const Call& call,
                         const std::vector<Call>& choices) {
    constexpr double kPartLost = 0.3;
    const Step& step = executable.steps[clash.step];
    if (!clash.victim || !step.call.traits().has_program_config) return false;
    double step_ns = 0;
    for (const kernels::DeviceOp& op : step.device_ops) step_ns += costs_.cost(op).ns;
    const auto bytes = static_cast<double>(executable.tensors[*clash.victim].spec.size().count);
    if (2 * bytes / costs_.board().dram_gb_per_s() < kPartLost * step_ns) return false;
    return llvm::any_of(choices, [&](const Call& other) {
      const kernels::Launches* launches =
          other.inputs == call.inputs && other.outputs == call.outputs ? costs_.try_launches(other) : nullptr;
      return launches != nullptr && scratch_of({.call = other, .device_ops = launches->ops}, costs_) + clash.excess <=
                                        scratch_of(step, costs_);
    });
  }

  // The moves that it takes are added to a plan without clashes.
  Allocation allocate(Placed& placed) {
    for (;;) {
      Allocation allocation = allocate_l1(
          *placed.executable(), costs_, [&](TensorId id) { return placed.planned_tensor(id).has_value(); },
          /*may_move=*/true);
      if (allocation.moves.empty() || !allocation.clashes.empty()) return allocation;
      placed.add_moves(allocation.moves, costs_);
    }
  }

  // For each planned step, the least of its own and its copies'.
  [[nodiscard]] std::vector<Bytes> rooms_of(const Placed& placed, const Allocation& allocation) const {
    std::vector<Bytes> rooms(base_->steps.size(), costs_.board().l1_free());
    for (const auto [step, room] : llvm::enumerate(allocation.rooms))
      rooms[placed.planned_step(step)] = std::min(rooms[placed.planned_step(step)], room);
    return rooms;
  }

  // Other copies move the tensors' addresses. A call that then clashes is taken back, and all are if another step does.
  void take_tuned(Planner& planner, Placed& placed, Allocation& allocation) {
    for (bool restored = true; std::exchange(restored, false);) {
      if (take_if_it_fits(planner, placed, allocation, [&](size_t step) { restored |= planner.restore(step); })) return;
    }
    planner.restore_all();
  }

  [[nodiscard]] std::vector<PlacementDecision> decisions(Planner& planner, const Tuner& tuner,
                                                         const std::map<TensorId, size_t>& spills) const {
    std::vector<PlacementDecision> all;
    if (!costs_.timing().explaining) return all;
    for (size_t index = 0; index < base_->steps.size(); ++index) {
      const Step& step = base_->steps[index];
      if (is_view(step)) continue;
      const std::vector<Alternative> options = planner.alternatives(index, tuner.tried(index));
      PlacementDecision& decision = all.emplace_back(
          PlacementDecision{step.id, step.source, {}, options[0], {options.begin() + 1, options.end()}});
      if (trace_.steps[index]->hasAttr("compute_config"))
        decision.fidelity = boost::describe::enum_to_string(step.call.compute.fidelity, "");
      if (pins_[index].pins_placement()) decision.remark = "pinned";
      if (spills.contains(step.outputs[0]))
        decision.remark = "spilled to DRAM, to leave room for " + base_->steps[spills.at(step.outputs[0])].id;
    }
    return all;
  }

  FuncOp function_;
  const Target& target_;
  CostModel& costs_;
  EmitTrace trace_;
  std::optional<Executable> base_;
  std::vector<Override> pins_;  // For each of its steps.
  std::string trouble_;
};

}  // namespace

FailureOr<Executable> place(FuncOp function, const Target& target) {
  try {
    return Placer(function, target).run();
  } catch (const Error& error) {
    return mlir::emitError(mlir::UnknownLoc::get(function.getContext())) << error.what();
  }
}

}  // namespace tensim::compiler
