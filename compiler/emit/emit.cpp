#include "compiler/emit/emit.h"

#include "compiler/approximations.h"
#include "compiler/dialects/calls.h"
#include "compiler/locations.h"
#include "compiler/passes/constants.h"

namespace tensim::compiler {
namespace {

// "model.layers.0.mlp.up_proj", from the several ways in which front ends name that module's weight.
std::string module_of_weight(StringRef name) {
  name.consume_front("l__self___");
  for (const StringRef suffix : {".original", ".weight", "_weight", ".parametrizations"}) name.consume_back(suffix);
  return name.str();
}

// The argument that holds the weights which `op` applies, or which it helps to prepare.
BlockArgument weight_of(Operation* op) {
  if (op->getNumOperands() != 1 && !traits_of(op).has_weights) return nullptr;
  const BlockArgument source = source_argument(op->getOperand(op->getNumOperands() == 1 ? 0 : 1));
  if (!source) return nullptr;
  const TensorRole role = role_of(source);
  const bool is_weight = role == TensorRole::Parameter || role == TensorRole::Constant ||
                         (role == TensorRole::Input && !is_annotated(source) && op->getNumOperands() > 1);
  return is_weight ? source : nullptr;
}

class Emitter {
 public:
  Emitter(CostModel& costs, bool only_steps) : costs_(&costs), only_steps_(only_steps) {}

  void add_argument(BlockArgument argument) {
    std::string name = only_steps_ ? "" : name_of(argument);
    if (name.empty()) name = "arg" + std::to_string(argument.getArgNumber());
    executable_.arguments.push_back(add_tensor(argument, role_of(argument), name));
  }

  LogicalResult add_op(Operation* op) {
    if (isa<mlir::func::ReturnOp>(op)) {
      executable_.results = ids_of(op->getOperands());
      return success();
    }
    const Source source = only_steps_ ? Source() : source_of(op);
    const bool once = op->hasAttr(kEvaluatedOnce);
    for (const Value result : op->getResults()) {
      const TensorId id = isa<InPlaceOp>(op)
                              ? ids_.at(op->getOperand(0))
                              : add_tensor(result, once ? TensorRole::Constant : TensorRole::Intermediate, source.name);
      ids_[result] = id;
    }
    if (only_steps_ && once) return success();
    const std::string name = only_steps_ ? "" : ttnn_name(op);
    if (!only_steps_) {
      executable_.instructions.push_back(
          {name, source, computation_of(op), ids_of(op->getOperands()), ids_of(op->getResults()), once});
    }
    executable_.ops_evaluated_once += once;
    auto call = dyn_cast<DeviceCall>(op);
    if (!call) {
      (once ? executable_.setup_host_ops : executable_.host_ops).push_back({name, source});
      return success();
    }
    if (!once && isa<plan::SliceOp>(op) && op->getNumOperands() > 1) {
      executable_.host_ops.push_back({"ttnn.slice (reading its bounds)", source});
    }
    Step step{name, source, call.call(), ids_of(op->getOperands()), ids_of(op->getResults())};
    if (once) {
      add_setup_step(std::move(step));
      return success();
    }
    if (!only_steps_) step.approximation = noted_approximations(op->getLoc());
    // Planning an op takes time that grows with its size. For one that cannot fit, check_dram says so.
    if (fits(step.call)) {
      const kernels::Launches* launched = costs_->try_launches(step.call);
      // Asking again reports the reason.
      if (launched == nullptr) return device_ops_of(call, costs_->board());
      step.device_ops = launched->ops;
      kernels::add_approximation(step.approximation, launched->approximation);
    }
    executable_.steps.push_back(std::move(step));
    trace_.steps.push_back(op);
    return success();
  }

  Executable finish(EmitTrace* trace) {
    if (trace != nullptr) *trace = std::move(trace_);
    return std::move(executable_);
  }

 private:
  [[nodiscard]] bool fits(const kernels::Call& call) const {
    return llvm::all_of(
        llvm::concat<const kernels::TensorSpec>(call.inputs, call.outputs),
        [&](const kernels::TensorSpec& tensor) { return tensor.size() <= costs_->board().dram_size(); });
  }

  // What the device cannot evaluate beforehand, the host can.
  void add_setup_step(Step step) {
    const kernels::Launches* launched = fits(step.call) ? costs_->try_launches(step.call) : nullptr;
    if (launched == nullptr) {
      executable_.setup_host_ops.push_back({step.ttnn_op, step.source});
      return;
    }
    step.device_ops = launched->ops;
    executable_.setup_steps.push_back(std::move(step));
  }

  TensorId add_tensor(Value value, TensorRole role, const std::string& name) {
    executable_.tensors.push_back({spec_of(value), role, name});
    trace_.tensors.push_back(value);
    return ids_[value] = executable_.tensors.size() - 1;
  }

  [[nodiscard]] std::vector<TensorId> ids_of(ValueRange values) const {
    std::vector<TensorId> ids;
    for (const Value value : values) ids.push_back(ids_.at(value));
    return ids;
  }

  CostModel* costs_;
  bool only_steps_;
  EmitTrace trace_;
  Executable executable_;
  llvm::DenseMap<Value, TensorId> ids_;
};

std::optional<Executable> emit_with(Emitter emitter, FuncOp function, EmitTrace* trace) {
  const auto ops = schedule(function);
  if (failed(ops)) return std::nullopt;
  for (const BlockArgument argument : function.getArguments()) emitter.add_argument(argument);
  bool valid = true;
  for (Operation* op : *ops) valid &= succeeded(emitter.add_op(op));
  return valid ? std::optional(emitter.finish(trace)) : std::nullopt;
}

}  // namespace

Source source_of(Operation* op) {
  std::string name = module_path(op->getLoc()).value_or("");
  if (const BlockArgument weight = name.empty() ? weight_of(op) : nullptr) name = module_of_weight(name_of(weight));
  if (name.empty()) name = label(op->getLoc());
  if (name.empty()) name = op->getName().stripDialect();
  return {name, origin(op->getLoc()), origins(op->getLoc()), labels(op->getLoc())};
}

std::optional<Executable> emit_executable(FuncOp function, CostModel& costs, EmitTrace* trace) {
  return emit_with({costs, false}, function, trace);
}

std::optional<Executable> emit_steps(FuncOp function, CostModel& costs, EmitTrace* trace) {
  return emit_with({costs, true}, function, trace);
}

}  // namespace tensim::compiler
