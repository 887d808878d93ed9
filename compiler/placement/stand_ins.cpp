#include "compiler/placement/stand_ins.h"

#include <fmt/format.h>

#include <boost/pending/disjoint_sets.hpp>
#include <map>
#include <set>

#include "base/error.h"
#include "compiler/placement/allocate.h"
#include "compiler/placement/search_space.h"
#include "kernels/custom/custom/op.h"

namespace tensim::compiler {
namespace {

using kernels::TensorSpec;

std::string listed(const std::vector<TensorSpec>& tensors) {
  std::vector<std::string> texts;
  texts.reserve(tensors.size());
  for (const TensorSpec& tensor : tensors)
    texts.push_back(kernels::to_string(tensor.shape) + " " + to_string(tensor.dtype));
  return fmt::format("{}", fmt::join(texts, ", "));
}

// Gives each of the kernel's tensors one of the model's that has the same pages. False if they do not pair off.
bool match_tensors(std::span<TensorSpec> own, std::span<const std::string> names, std::vector<TensorSpec> given) {
  for (size_t index = 0; index < own.size(); ++index) {
    if (names[index].empty()) continue;
    const auto found = std::ranges::find_if(given, [&](const TensorSpec& tensor) {
      return tensor.rows() == own[index].rows() && tensor.padded_width() == own[index].padded_width() &&
             tensor.dtype == own[index].dtype && tensor.layout == own[index].layout;
    });
    if (found == given.end()) return false;
    own[index] = *found;
    given.erase(found);
  }
  return given.empty();
}

class Replacer {
 public:
  explicit Replacer(const Executable& executable)
      : executable_(executable), roots_(view_roots(executable)), readers_(roots_.size()) {
    for (size_t index = 0; index < executable.steps.size(); ++index) {
      for (const TensorId id : executable.steps[index].inputs) {
        if (!is_view(executable.steps[index])) readers_[roots_[id]].push_back(index);
      }
    }
    for (const TensorId id : executable.results) readers_[roots_[id]].push_back(executable.steps.size());
  }

  // Each in order.
  [[nodiscard]] std::map<size_t, std::set<size_t>> groups(const std::vector<const Override*>& pins) const {
    boost::disjoint_sets_with_storage<> sets(pins.size());
    for (size_t index = 0; index < pins.size(); ++index) {
      for (const TensorId id : pins[index] != nullptr ? executable_.steps[index].outputs : std::vector<TensorId>()) {
        for (const size_t reader : readers_[roots_[id]]) {
          if (reader < pins.size() && pins[reader] != nullptr && pins[reader]->kernel_file == pins[index]->kernel_file)
            sets.union_set(index, reader);
        }
      }
    }
    std::map<size_t, std::set<size_t>> all;
    for (size_t index = 0; index < pins.size(); ++index) {
      if (pins[index] != nullptr) all[sets.find_set(index)].insert(index);
    }
    return all;
  }

  [[nodiscard]] Step replace(const std::set<size_t>& group, const Override& pin) const {
    const Step& first = executable_.steps[*group.begin()];
    Step step{"ttnn.generic_op", {first.source.name, first.source.location}, {}, {}, {}, {}, first.id};
    std::set<TensorId> seen;
    std::set<std::string> ids;
    for (const size_t index : group) {
      const Step& own = executable_.steps[index];
      ids.insert(own.id);
      step.source.origins.insert(step.source.origins.end(), own.source.origins.begin(), own.source.origins.end());
      for (const TensorId id : own.inputs) {
        if (seen.insert(roots_[id]).second) step.inputs.push_back(id);
      }
      for (const TensorId id : own.outputs) {
        seen.insert(roots_[id]);
        if (leaves(id, index, group)) step.outputs.push_back(id);
      }
    }
    kernels::DeviceOp call = *pin.kernel;
    auto* custom = call.as<kernels::Custom>();
    if (custom == nullptr || custom->tensors.size() != call.inputs.size() + call.outputs.size())
      throw Error("{} is damaged", pin.kernel_file);
    custom->bystanders.clear();
    if (!match_tensors(call.inputs, custom->tensors, specs(step.inputs)) ||
        !match_tensors(call.outputs, std::span(custom->tensors).subspan(call.inputs.size()), specs(step.outputs))) {
      throw Error(
          "{} cannot stand in for {}. Their tensors, in any order, must have the same tiles and formats:\n  the kernel "
          "has {} -> {}\n  the model has  {} -> {}",
          custom->name, fmt::join(ids, ", "), listed(pin.kernel->inputs), listed(pin.kernel->outputs),
          listed(specs(step.inputs)), listed(specs(step.outputs)));
    }
    step.call = {call, *custom};
    step.device_ops = {call};
    return step;
  }

 private:
  [[nodiscard]] bool leaves(TensorId id, size_t maker, const std::set<size_t>& group) const {
    const std::vector<size_t>& readers = readers_[roots_[id]];
    const auto outside =
        std::ranges::find_if(readers, [&](size_t reader) { return reader > maker && !group.contains(reader); });
    if (outside != readers.end() && *outside < *group.rbegin())
      throw Error("{} runs between the ops that one kernel is to stand in for. Name it too, or fewer of them",
                  executable_.steps[*outside].id);
    return outside != readers.end() || readers.empty();
  }

  [[nodiscard]] std::vector<TensorSpec> specs(const std::vector<TensorId>& ids) const {
    std::vector<TensorSpec> all;
    all.reserve(ids.size());
    for (const TensorId id : ids) all.push_back(executable_.tensors[id].spec);
    return all;
  }

  const Executable& executable_;
  std::vector<TensorId> roots_;
  std::vector<std::vector<size_t>> readers_;  // In order. One past the last step is the host.
};

}  // namespace

void stand_in(Executable& executable, const std::vector<Override>& overrides, CostModel& costs) {
  std::vector<const Override*> pins(executable.steps.size());
  for (const Override& pin : overrides) {
    for (size_t index = 0; index < pins.size() && pin.kernel; ++index) {
      if (is_named(executable.steps[index], executable.steps[index].id, pin.match)) pins[index] = &pin;
    }
  }
  if (std::ranges::all_of(pins, std::logical_not())) return;
  if (costs.timing().for_export)
    throw Error("a kernel of your own is only timed, and cannot be written as TTNN code. Leave its override out");
  const Replacer replacer(executable);
  std::map<size_t, Step> kernels;
  for (const auto& [root, group] : replacer.groups(pins)) {
    Step& step = kernels[*group.rbegin()] = replacer.replace(group, *pins[root]);
    step.device_ops[0].queue = costs.timing().queue();
  }
  std::vector<Step> steps;
  for (size_t index = 0; index < pins.size(); ++index) {
    if (pins[index] == nullptr || kernels.contains(index))
      steps.push_back(std::move(pins[index] == nullptr ? executable.steps[index] : kernels[index]));
  }
  executable.steps = std::move(steps);
  if (executable.decisions.l1.scratch.empty()) return;
  Allocation allocation = allocate_l1(executable, costs, [](TensorId) { return true; }, /*may_move=*/false);
  for (const auto& [step, victim, excess] : allocation.clashes) {
    throw Error("the buffers of {} run into {} in L1. Pin that to DRAM with an override", executable.steps[step].id,
                victim ? "the result of " + executable.tensors[*victim].name : "its own tensors");
  }
  executable.decisions.l1 = std::move(allocation.plan);
}

}  // namespace tensim::compiler
