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

void set_queue(std::vector<Step>& steps, bool traced) {
  for (Step& step : steps) {
    for (kernels::DeviceOp& op : step.device_ops) op.queue = compiler::Timing{.traced = traced}.queue();
  }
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
  executable.host_ops = last->host_ops;
  set_queue(executable.steps, last->traced);
  return Profiled{std::move(executable), last->traced};
}

size_t Recording::step_count() const {
  size_t count = 0;
  for (const Section& section : sections_) count += section.steps.size();
  return count;
}

Recording::Profiled Recording::steps_between(size_t first, size_t end, compiler::CostModel& costs) const {
  Profiled part{{.tensors = tensors_}, first < end};
  for (size_t number = 0; const Section& section : sections_) {
    for (const Step& step : section.steps) {
      if (const size_t own = number++; own < first || own >= end) continue;
      append(part.executable.steps, step, costs);
      part.traced &= section.traced;
    }
  }
  set_queue(part.executable.steps, part.traced);
  return part;
}

}  // namespace tensim::runtime::script
