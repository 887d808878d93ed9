#include "runtime/script/recording.h"

#include <fmt/format.h>

#include "kernels/core/ops.h"

namespace tensim::runtime::script {
namespace {

using compiler::Step;
using compiler::TensorId;

void append(std::vector<Step>& steps, Step step, compiler::CostModel& costs) {
  const kernels::Launches& launches = costs.launches(step.call);
  step.id = fmt::format("{}#{}", step.source.name, steps.size() + 1);
  step.source.origins = {step.id};
  step.device_ops = launches.ops;
  kernels::add_approximation(step.approximation, launches.approximation);
  steps.push_back(std::move(step));
}

}  // namespace

Recording::Recording() : sections_(1) {}

TensorId Recording::add_tensor(const kernels::TensorSpec& spec) {
  tensors_.push_back({spec});
  return tensors_.size() - 1;
}

void Recording::add(Step step, bool traced) {
  sections_.back().steps.push_back(std::move(step));
  sections_.back().traced &= traced;
}

std::optional<Recording::Profiled> Recording::last_section(compiler::CostModel& costs) const {
  const auto last = std::ranges::find_if(sections_ | std::views::reverse,
                                         [](const Section& section) { return !section.steps.empty(); });
  if (last == sections_.rend()) return std::nullopt;

  compiler::Executable executable{.author = compiler::PlanAuthor::Script, .tensors = tensors_};
  std::set<std::string> lines;
  for (const Step& step : last->steps) {
    lines.insert(step.source.location);
    append(executable.steps, step, costs);
  }
  for (const Section& section : std::ranges::subrange(sections_.begin(), std::prev(last.base()))) {
    for (const Step& step : section.steps) {
      if (!lines.contains(step.source.location)) append(executable.setup_steps, step, costs);
    }
  }

  for (const Section& section : sections_) {
    for (const TensorId id : section.uploaded) executable.tensors.at(id).role = compiler::TensorRole::Parameter;
  }
  std::ranges::set_union(last->uploaded, refilled_, std::back_inserter(executable.arguments));
  for (const TensorId id : executable.arguments) executable.tensors.at(id).role = compiler::TensorRole::Input;
  executable.results.assign(last->downloaded.begin(), last->downloaded.end());
  for (Step& step : executable.steps) {
    for (kernels::DeviceOp& op : step.device_ops) op.queue = compiler::Timing{.traced = last->traced}.queue();
  }
  return Profiled{std::move(executable), last->traced};
}

}  // namespace tensim::runtime::script
