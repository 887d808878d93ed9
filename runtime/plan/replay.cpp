#include "runtime/plan/replay.h"

#include "compiler/outline.h"
#include "kernels/attention/sdpa_decode/op.h"
#include "runtime/plan/plan_call.h"
#include "runtime/script/tensor_rules.h"

namespace tensim::runtime {
namespace {

using compiler::PlanOp;
using compiler::PlanTensor;
using compiler::Step;
using compiler::TensorId;
using compiler::TensorRole;
using script::TensorPtr;
using Kind = PlanOp::Kind;
using Phase = PlanOp::Phase;

// What tt-mlir's runtime opens a device with: its L1_SMALL_SIZE.
constexpr Bytes kSmallL1(int64_t{1} << 16);
// The vendor's compiler fills L1 by TTNN's own count of each op's buffers, which ours is near but often not equal to.
constexpr Bytes kAllowedOverlap(int64_t{1} << 17);
constexpr size_t kMostListed = 10;

TensorId id_of(const TensorPtr& tensor) { return tensor->view.contents->id; }

class Replay {
 public:
  Replay(const compiler::VendorPlan& plan, const sim::Board& board, const ReplayOptions& options)
      : plan_(plan),
        device_(std::make_shared<script::Device>(
            board, Parallelism(), script::Opening{plan.system.mesh, kSmallL1, true, true, kAllowedOverlap},
            /*exact=*/false)),  // It only plans.
        tensors_(plan.tensors.size()),
        // On a smaller grid, a refusal means that the plan does not fit.
        may_simplify_(plan.system.grid.x <= board.grid.x && plan.system.grid.y <= board.grid.y),
        executable_{.name = plan.name,
                    .author = compiler::PlanAuthor::Vendor,
                    .captures_trace = std::ranges::count(plan.ops, Phase::Traced, &PlanOp::phase) > 0,
                    .mesh = plan.system.mesh},
        timing_{.traced = options.traced || executable_.captures_trace},
        decode_position_(options.decode_position) {}

  compiler::Executable run() {
    for (const size_t index : plan_.arguments) {
      const PlanTensor& argument = *plan_.tensors[index];
      try {
        make(index, {argument.name, "the entry"}, argument.role);
      } catch (const Error& error) {
        throw Error("{}: the argument {} cannot be on {}: {}", plan_.name, argument.name, board_name(), error.what());
      }
    }
    for (const PlanOp& op : plan_.ops) run_or_note(op);
    throw_faults();
    for (const size_t index : plan_.results) {
      if (tensors_[index]) note_read(tensors_[index]);
    }
    return finish();
  }

 private:
  struct Held {
    std::weak_ptr<script::Allocation> allocation;
    compiler::L1Block block;
  };

  [[nodiscard]] const std::string& board_name() const { return device_->board().name; }

  // After a refusal the rest still run, on tensors as the plan declares them, so that one error lists all.
  void run_or_note(const PlanOp& op) {
    const auto note = [&](const Error& error) {
      faults_.push_back(fmt::format("{}: {} ({}) cannot run on {}: {}", op.position, op.name, op.source.name,
                                    board_name(), error.what()));
    };
    try {
      run(op);
      close_blocks();
    } catch (const script::OutOfMemory& error) {
      note(error);
      throw_faults();
    } catch (const Error& error) {
      note(error);
      try {
        for (const size_t index : op.results) make(index, op.source, TensorRole::Intermediate);
      } catch (const Error&) {
        throw_faults();
      }
    }
  }

  void throw_faults() {
    if (faults_.empty()) return;
    if (const size_t count = faults_.size(); count > kMostListed) {
      faults_.resize(kMostListed);
      faults_.push_back(fmt::format("and {} more", count - kMostListed));
    }
    throw Error("{}", fmt::join(faults_, "\n"));
  }

  void run(const PlanOp& op) {
    if (op.kind == Kind::Deallocate) {
      tensors_[op.operands[0]] = nullptr;
      return;
    }
    for (const size_t index : op.operands) {
      if (!tensors_[index]) throw Error("its operand '{}' has been deallocated", plan_.tensors[index]->name);
    }
    const bool is_once = op.phase == Phase::Once;
    executable_.ops_evaluated_once += is_once ? 1 : 0;
    if (op.kind == Kind::Call) {
      call(op);
    } else if (op.kind == Kind::Alias) {
      tensors_[op.results[0]] = tensors_[op.operands[0]];
    } else if (op.kind == Kind::Write) {
      if (!is_once && tensors_[op.operands[0]]->on_device) roles_[id_of(tensors_[op.operands[0]])] = TensorRole::Input;
    } else {
      if (op.kind == Kind::HostWork) add_host_op(op, op.name);
      for (const size_t index : op.operands) {
        if (!is_once) note_read(tensors_[index]);
      }
      const TensorRole role = op.kind == Kind::Allocate ? TensorRole::Intermediate
                              : is_once                 ? TensorRole::Constant
                                                        : TensorRole::Input;
      for (const size_t index : op.results) make(index, op.source, role);
    }
  }

  void add_host_op(const PlanOp& op, std::string name) {
    (op.phase == Phase::Once ? executable_.setup_host_ops : executable_.host_ops)
        .push_back({std::move(name), op.source});
  }

  void note_read(const TensorPtr& tensor) {
    if (tensor->on_device) executable_.results.push_back(id_of(tensor));
  }

  void make(size_t index, const compiler::Source& source, TensorRole role) {
    const PlanTensor& declared = *plan_.tensors[index];
    if (!declared.on_device) {
      tensors_[index] = script::host_tensor(declared.spec, {}, 1);
      return;
    }
    keep(index, device_->upload(declared.spec, {}, source));
    roles_[id_of(tensors_[index])] = role;
  }

  void keep(size_t index, TensorPtr tensor) {
    tensors_[index] = std::move(tensor);
    const script::Tensor& kept = *tensors_[index];
    if (!kept.on_device || !names_.try_emplace(kept.view.contents->id, plan_.tensors[index]->name).second) return;
    if (const std::optional<Bytes> address = kept.allocation ? kept.allocation->l1_address() : std::nullopt)
      held_.push_back(
          {kept.allocation, {kept.view.contents->id, *address, kept.allocation->size(), executable_.steps.size()}});
  }

  void call(const PlanOp& op) {
    const bool is_once = op.phase == Phase::Once;
    for (const size_t index : op.results) {
      const PlanTensor& result = *plan_.tensors[index];
      if (result.spec.sharded()) script::check_on_device(result.spec, device_->board());
    }
    std::vector<TensorPtr> results = make_call(plan_, op, tensors_, *device_, may_simplify_);
    for (size_t index = 0; index < results.size(); ++index) keep(op.results[index], std::move(results[index]));
    const std::vector<Step>& steps = device_->recording().latest_steps();
    if (std::ranges::any_of(op.operands, [&](size_t index) { return !tensors_[index]->on_device; }))
      add_host_op(op, steps.empty() ? op.name : op.name + " (preparing its weights)");
    for (Step step : steps) {
      set_position(step);
      const kernels::Launches& launches = device_->costs().launches(step.call);
      std::vector<Step>& list = is_once ? executable_.setup_steps : executable_.steps;
      step.id = fmt::format("{}#{}", step.source.name, list.size() + 1);
      step.device_ops = launches.ops;
      kernels::add_approximation(step.approximation, launches.approximation);
      if (!is_once) complete_steady_step(step, op);
      list.push_back(std::move(step));
    }
  }

  void set_position(Step& step) const {
    auto* decode = step.call.params.as<kernels::SdpaDecode>();
    if (decode == nullptr || !decode->causal) return;
    decode->position = decode_position_;
    if (!decode_position_) kernels::add_approximation(step.approximation, "--decode-position sets the position");
  }

  void complete_steady_step(Step& step, const PlanOp& op) {
    for (kernels::DeviceOp& launch : step.device_ops) launch.queue = timing_.queue();
    if (executable_.captures_trace && op.phase != Phase::Traced)
      kernels::add_approximation(step.approximation, "it is outside the plan's trace, and is dispatched as if within");
    if (step.call.traits().in_place && roles_.contains(step.inputs[0])) roles_[step.inputs[0]] = TensorRole::State;
    executable_.decisions.l1.scratch.push_back(device_->plan(step.call).scratch);
  }

  void close_blocks(bool all = false) {
    std::erase_if(held_, [&](Held& held) {
      const std::shared_ptr<script::Allocation> allocation = held.allocation.lock();
      if (!all && allocation && allocation->is_live()) return false;
      held.block.last = executable_.steps.size() - 1;
      if (held.block.first < executable_.steps.size()) executable_.decisions.l1.blocks.push_back(held.block);
      return true;
    });
  }

  void find_l1_peak() {
    compiler::L1Plan& l1 = executable_.decisions.l1;
    std::vector<Bytes> change(l1.scratch.size() + 1);
    for (const compiler::L1Block& block : l1.blocks) {
      change[block.first] += block.size;
      change[block.last + 1] = change[block.last + 1] - block.size;
    }
    Bytes held;
    for (size_t step = 0; step < l1.scratch.size(); ++step) {
      held += change[step];
      if (held + l1.scratch[step] > l1.peak) std::tie(l1.peak, l1.peak_step) = std::pair(held + l1.scratch[step], step);
    }
  }

  compiler::Executable finish() {
    close_blocks(/*all=*/true);
    find_l1_peak();
    executable_.tensors = device_->recording().tensors();
    // The rest come from the host within a call, as a convolution's weights do, or a step makes them.
    for (compiler::Tensor& tensor : executable_.tensors) tensor.role = TensorRole::Constant;
    for (const Step& step : executable_.steps) {
      for (const TensorId id : step.outputs) executable_.tensors[id].role = TensorRole::Intermediate;
    }
    for (auto& [id, name] : names_) executable_.tensors[id].name = std::move(name);
    for (const auto& [id, role] : roles_) {
      executable_.tensors[id].role = role;
      if (role != TensorRole::Input) continue;
      executable_.arguments.push_back(id);
      executable_.declared_arguments.push_back({.shape = executable_.tensors[id].spec.shape});
    }
    for (const TensorId id : executable_.results) {
      if (executable_.tensors[id].role != TensorRole::State)
        executable_.declared_results.push_back({.shape = executable_.tensors[id].spec.shape});
    }
    // On a mesh, the types do not say how the batch is split.
    if (executable_.mesh.chips() == 1) executable_.batch = batch_of(executable_);
    executable_.dram_peak = device_->memory().dram_peak();
    split_dram_peak(executable_);
    return std::move(executable_);
  }

  const compiler::VendorPlan& plan_;
  std::shared_ptr<script::Device> device_;
  std::vector<TensorPtr> tensors_;  // For each of the plan's. Null once it is deallocated.
  bool may_simplify_;
  compiler::Executable executable_;
  compiler::Timing timing_;
  std::optional<int64_t> decode_position_;
  std::map<TensorId, TensorRole> roles_;
  std::map<TensorId, std::string> names_;
  std::vector<Held> held_;
  std::vector<std::string> faults_;
};

}  // namespace

compiler::Executable replay(const compiler::VendorPlan& plan, const sim::Board& board, const ReplayOptions& options) {
  return Replay(plan, board, options).run();
}

}  // namespace tensim::runtime
