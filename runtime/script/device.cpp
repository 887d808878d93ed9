#include "runtime/script/device.h"

#include "compiler/placement/allocate.h"
#include "kernels/core/choices.h"
#include "kernels/core/rules.h"
#include "kernels/memory/move/op.h"
#include "runtime/script/tensor_rules.h"
#include "sim/board/mesh.h"

namespace tensim::runtime::script {
namespace {

using kernels::Call;
using kernels::DeviceOp;
using kernels::MeshValues;
using kernels::TensorSpec;

compiler::Step step_of(const Call& call, const std::vector<TensorPtr>& inputs, const std::vector<TensorPtr>& outputs,
                       const Caller& caller) {
  compiler::Step step{
      .ttnn_op = caller.ttnn_op, .source = caller.source, .call = call, .approximation = caller.approximation};
  for (const TensorPtr& input : inputs) step.inputs.push_back(input->view.contents->id);
  for (const TensorPtr& output : outputs) step.outputs.push_back(output->view.contents->id);
  return step;
}

// An op has a tensor on each side, so one tile stands in for none.
std::vector<TensorSpec> specs_or_filler(const std::vector<TensorPtr>& tensors) {
  std::vector<TensorSpec> specs;
  specs.reserve(tensors.size());
  for (const TensorPtr& tensor : tensors) specs.push_back(tensor->spec);
  if (specs.empty()) specs.push_back({.shape = {kernels::kTileSide, kernels::kTileSide}});
  return specs;
}

}  // namespace

Device::Device(const sim::Board& board, const Parallelism& parallelism, const Opening& opening, bool exact)
    : simulations_(board, parallelism, exact),
      costs_(board, {}),
      facts_{.board = &simulations_.board(),
             .mesh = opening.mesh,
             .has_fabric = opening.has_fabric,
             .has_small_l1 = opening.l1_small_size != Bytes()},
      memory_(board, opening.l1_small_size),
      allowed_overlap_(opening.allowed_overlap) {
  const auto closed = sim::fit_mesh(board, opening.mesh).closed;
  facts_.rings = {opening.wants_rings && closed[0], opening.wants_rings && closed[1]};
}

Bytes Device::footprint(const TensorSpec& spec) const {
  return spec.in_dram() ? spec.size() : l1_per_core(spec, board());
}

void Device::check(const TensorSpec& spec) const {
  if (!is_open_) throw Error("the device is closed");
  check_on_device(spec, board());
}

TensorPtr Device::allocate(const TensorSpec& spec, const compiler::Source& source) {
  auto allocation = std::make_shared<Allocation>(memory_, spec.in_dram(), footprint(spec), source);
  return std::make_shared<Tensor>(spec, whole_view({recording_.add_tensor(spec)}, spec.shape), facts_.mesh.chips(),
                                  shared_from_this(), std::move(allocation));
}

TensorPtr Device::upload(const TensorSpec& spec, MeshValues values, const compiler::Source& source) {
  check_not_capturing("writing a tensor");
  check(spec);
  TensorPtr tensor = allocate(spec, source);
  View& view = tensor->view;
  if (!values.empty()) view.stored = view.shape = values.on(0).shape();
  view.contents->values = std::move(values);
  recording_.note_upload(view.contents->id);
  return tensor;
}

const Device::Plan& Device::plan(const Call& call) {
  if (const auto known = plans_.find(call); known != plans_.end()) return known->second;
  std::optional<std::string> rule = broken_operand_rule(call);
  if (!rule) rule = broken_rule(call, board());
  if (rule) throw Error("{}", *rule);
  const compiler::Step step{.call = call, .device_ops = costs_.launches(call).ops};
  return plans_.emplace(call, Plan{step.device_ops, scratch_of(step, costs_), held_at_output(step, board())})
      .first->second;
}

std::vector<TensorPtr> Device::launch(const Call& call, const std::vector<TensorPtr>& operands, const Caller& caller,
                                      const TensorPtr& into) {
  const bool in_place = call.traits().in_place || into;
  if (!in_place) {
    for (const TensorSpec& output : call.outputs) check(output);
  }
  const Plan& planned = plan(call);
  std::vector<TensorPtr> results;
  Bytes scratch = planned.scratch;
  if (in_place) {
    results = {into ? into : operands[0]};
  } else if (planned.launches.empty()) {
    const Tensor& input = *operands[0];
    const TensorSpec& output = call.outputs[0];
    return {output.shape == input.spec.shape ? alias(input, output, input.view) : alias(input, output)};
  } else {
    std::optional<Allocation> held;
    if (planned.held > Bytes()) held.emplace(memory_, false, planned.held, caller.source);
    for (const TensorSpec& output : call.outputs) results.push_back(allocate(output, caller.source));
    if (held && held->l1_address() > memory_.lowest_in_l1()) scratch = scratch - planned.held;
  }
  Command command{step_of(call, operands, results, caller)};
  if (call.is<kernels::Move>() && !results[0]->allocation->rise(caller.source))
    kernels::add_approximation(command.step.approximation, "the tensor is taken to have a gap to move into");
  if (const Bytes overlap = memory_.fit_buffers(scratch, allowed_overlap_); overlap > Bytes()) {
    kernels::add_approximation(
        command.step.approximation,
        fmt::format("it is timed as if it fitted, though its circular buffers, as modelled, overlap L1's tensors by {}",
                    to_string(overlap)));
  }
  for (const TensorPtr& operand : operands) command.inputs.push_back(operand->view);
  for (const TensorPtr& result : results) command.outputs.push_back(result->view.contents);
  submit(std::move(command), planned, caller.computes_values);
  return results;
}

void Device::submit(Command command, const Plan& plan, bool computes_values) {
  if (capture_) {
    const auto has_run = [&](const DeviceOp& op) { return has_run_.contains(timing_key(op)); };
    if (!std::ranges::all_of(plan.launches, has_run))
      throw Error("its kernels are not on the device yet. Run it once before the trace is captured");
    traces_[*capture_].push_back(std::move(command));
    return;
  }
  if (computes_values) command.evaluate();
  for (const DeviceOp& op : plan.launches) has_run_.insert(timing_key(op));
  recording_.add(std::move(command.step), false);
}

void Device::Command::evaluate() const {
  std::vector<MeshValues> operands;
  for (const View& input : inputs) {
    const MeshValues values = input.values();
    if (values.empty()) throw Error("one of its tensors holds nothing until its trace has run");
    // A view may have another format than its contents.
    const kernels::DataType dtype = step.call.inputs[operands.size()].dtype;
    operands.push_back(values.each([&](const kernels::Values& own) {
      return own.dtype() == dtype ? own : convert(own, dtype, kernels::Rounding::None);
    }));
  }
  std::vector<MeshValues> results =
      kernels::evaluate({kernels::DeviceWork{step.call}, step.call.outputs}, operands, {});
  for (size_t index = 0; index < outputs.size(); ++index) outputs[index]->values = std::move(results[index]);
}

void Device::launch_kernels(const kernels::Custom& custom, const std::vector<TensorPtr>& read,
                            const std::vector<TensorPtr>& written, kernels::ComputeConfig compute,
                            const Caller& caller) {
  const Call call(custom, specs_or_filler(read), specs_or_filler(written), compute);
  const Outcome& outcome = *simulations_.simulate({DeviceOp(call, custom)})[0];
  if (!outcome.stats) throw Error("{}", outcome.failure);
  recording_.add(step_of(call, read, written, caller), false);
  for (const TensorPtr& output : written) recording_.forget_upload(output->view.contents->id);
}

void Device::load_kernels(const Call& call) {
  for (const DeviceOp& op : plan(call).launches) has_run_.insert(timing_key(op));
}

void Device::check_not_capturing(std::string_view what) const {
  if (capture_) throw Error("{} is not supported during trace capture", what);
}

int64_t Device::begin_capture() {
  check_not_capturing("another capture");
  capture_ = traces_.empty() ? 0 : traces_.rbegin()->first + 1;
  traces_.try_emplace(*capture_);
  return *capture_;
}

void Device::end_capture(int64_t trace) {
  if (capture_ != trace) throw Error("trace {} is not being captured", trace);
  capture_.reset();
}

void Device::execute_trace(int64_t trace, bool computes_values) {
  check_not_capturing("running a trace");
  const auto found = traces_.find(trace);
  if (found == traces_.end()) throw Error("there is no trace {}", trace);
  for (const Command& command : found->second) {
    if (computes_values) command.evaluate();
    recording_.add(command.step, true);
  }
}

Profile Device::profile(const std::string& name) {
  std::optional<Recording::Profiled> section = recording_.last_section(costs_);
  if (!section) throw Error("{} ran no op on the device", name);
  compiler::Executable& executable = section->executable;
  executable.name = name;
  executable.mesh = facts_.mesh;
  executable.dram_peak = memory_.dram_peak();
  executable.decisions.l1.peak = memory_.l1_peak();
  return run(executable, simulations_, {.traced = section->traced});
}

Profile Device::profile_between(const std::string& name, size_t first, size_t end) {
  Recording::Profiled part = recording_.steps_between(first, end, costs_);
  part.executable.name = name;
  part.executable.mesh = facts_.mesh;
  part.executable.dram_peak = memory_.dram_peak();
  return run(part.executable, simulations_, {.traced = part.traced});
}

}  // namespace tensim::runtime::script
