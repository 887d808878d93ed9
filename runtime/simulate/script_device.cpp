#include "runtime/simulate/script_device.h"

#include "base/error.h"
#include "compiler/placement/allocate.h"
#include "kernels/approximations.h"
#include "kernels/choices/operand_rules.h"
#include "kernels/ops.h"
#include "runtime/profile/run_stats_json.h"

namespace tensim::runtime {
namespace {

using compiler::TensorId;
using compiler::TensorRole;
using kernels::DataType;
using kernels::HostArray;
using kernels::OpSpec;

struct RecordedCall {
  std::string ttnn_op;
  std::string name;
  std::string location;
  OpSpec call;
  std::vector<TensorId> inputs;
  std::vector<TensorId> outputs;
  std::optional<kernels::CallDetails> details;
  std::string approximation;  // What only the script's side knows.
};
BOOST_DESCRIBE_STRUCT(RecordedCall, (), (ttnn_op, name, location, call, inputs, outputs, details, approximation))

// What a script did before the part that is profiled, and in it.
struct Recording {
  std::string name;
  MeshShape mesh;
  bool traced = false;
  Bytes dram_peak;
  Bytes l1_peak;
  std::vector<kernels::TensorSpec> tensors;
  std::vector<TensorId> resident;
  std::vector<TensorId> uploaded;
  std::vector<TensorId> downloaded;
  std::vector<RecordedCall> before;
  std::vector<RecordedCall> calls;
};
BOOST_DESCRIBE_STRUCT(Recording, (),
                      (name, mesh, traced, dram_peak, l1_peak, tensors, resident, uploaded, downloaded, before, calls))

template <typename T>
T parsed(const std::string& text) {
  T value;
  try {
    decode(nlohmann::json::parse(text), value);
  } catch (const JsonMismatch& mismatch) {
    throw Error("{} {}", mismatch.place, mismatch.what());
  }
  return value;
}

HostArray on_host(const kernels::Values& values) {
  return download(values, values.holds_integers() ? kernels::HostType::Int64 : kernels::HostType::Float32);
}

std::vector<compiler::Step> steps_of(const std::vector<RecordedCall>& calls, compiler::CostModel& costs) {
  std::vector<compiler::Step> steps;
  steps.reserve(calls.size());
  for (const auto& [ttnn_op, name, location, call, inputs, outputs, details, approximation] : calls) {
    const std::string id = fmt::format("{}#{}", name, steps.size() + 1);
    steps.push_back({ttnn_op, {name, location, {id}}, call, inputs, outputs, costs.launches(call), id, approximation});
    if (details)
      kernels::add_approximation(steps.back().approximation, kernels::approximation_of_call({call, *details}));
  }
  return steps;
}

}  // namespace

std::string ScriptDevice::plan(const std::string& call) const {
  compiler::Step step{.call = parsed<OpSpec>(call)};
  std::optional<std::string> rule = kernels::broken_operand_rule(step.call);
  if (!rule) rule = kernels::broken_rule(step.call, board());
  if (rule) throw Error("{}", *rule);
  compiler::CostModel costs(board(), {});
  step.device_ops = costs.launches(step.call);
  return nlohmann::json{{"launches", encode(step.device_ops)}, {"scratch", scratch_of(step, costs).count}}.dump();
}

void ScriptDevice::check(const std::string& op) {
  const Outcome& outcome = *simulations_.simulate({parsed<OpSpec>(op)})[0];
  if (!outcome.stats) throw Error("{}", outcome.failure);
}

std::string ScriptDevice::choices(const std::string& call) const {
  const auto op = parsed<OpSpec>(call);
  const std::vector freedoms(op.inputs.size(), kernels::Freedom::Any);
  return encode(kernels::choices(op, board(), {freedoms, kernels::Freedom::Any, board().grid, true})).dump();
}

Bytes ScriptDevice::footprint(const std::string& tensor) const {
  const auto spec = parsed<kernels::TensorSpec>(tensor);
  return spec.in_dram() ? spec.size() : l1_per_core(spec, board());
}

std::vector<ScriptDevice::OnChips> ScriptDevice::evaluate(const std::string& call, const std::string& details,
                                                          std::span<const OnChips> inputs) {
  const auto op = parsed<OpSpec>(call);
  std::vector<kernels::MeshValues> operands;
  for (const OnChips& arrays : inputs) {
    const size_t place = operands.size();
    const DataType dtype = place < op.inputs.size()      ? op.inputs[place].dtype
                           : is_float(arrays.at(0).type) ? DataType::BFloat16
                                                         : DataType::Int32;
    std::vector<kernels::Values> chips;
    for (const HostArray& array : arrays) chips.push_back(upload(array, dtype, kernels::Rounding::None));
    operands.emplace_back(std::move(chips));
  }
  const kernels::DeviceWork work{op, parsed<kernels::CallDetails>(details)};
  std::vector<OnChips> results;
  for (const kernels::MeshValues& result : kernels::evaluate({work, op.outputs}, operands, {}))
    std::ranges::transform(result.all(), std::back_inserter(results.emplace_back()), on_host);
  return results;
}

HostArray ScriptDevice::rounded(const HostArray& array, DataType dtype) {
  return on_host(upload(array, dtype, kernels::Rounding::Host));
}

HostArray ScriptDevice::prepared_weights(const HostArray& weights, kernels::PrepareConvWeights how, DataType dtype) {
  const std::array raw = {upload(weights, DataType::Float32, kernels::Rounding::None)};
  return on_host(kernels::evaluate({how, {{.dtype = dtype}}}, raw, {})[0]);
}

Profile ScriptDevice::profile(const std::string& recording) {
  const auto script = parsed<Recording>(recording);
  compiler::CostModel costs(board(), {});
  compiler::Executable executable{.name = script.name,
                                  .arguments = script.uploaded,
                                  .results = script.downloaded,
                                  .setup_steps = steps_of(script.before, costs),
                                  .steps = steps_of(script.calls, costs),
                                  .dram_peak = script.dram_peak};
  executable.mesh = script.mesh;
  executable.decisions.l1.peak = script.l1_peak;
  for (const kernels::TensorSpec& spec : script.tensors) executable.tensors.push_back({spec});
  for (const TensorId id : script.resident) executable.tensors.at(id).role = TensorRole::Parameter;
  for (const TensorId id : script.uploaded) executable.tensors.at(id).role = TensorRole::Input;
  return run(executable, simulations_, {.traced = script.traced});
}

}  // namespace tensim::runtime
