// Finds the ops that an override names, and the legal choices that meet it.
#include <fmt/format.h>
#include <fnmatch.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <map>

#include "base/error.h"
#include "compiler/placement/allocate.h"
#include "compiler/placement/search_space.h"
#include "compiler/placement/settings.h"
#include "kernels/conv/conv2d/op.h"
#include "kernels/matmul/matmul/op.h"

namespace tensim::compiler {
namespace {

using kernels::Call;
using kernels::MemoryLayout;
using kernels::Setting;

bool matches(const std::string& pattern, const std::string& text) {
  return pattern == text || fnmatch(pattern.c_str(), text.c_str(), FNM_NOESCAPE) == 0;
}

// One override for each thing that `whole` sets, with its name.
std::vector<std::pair<std::string, Override>> parts_of(const Override& whole) {
  std::vector<std::pair<std::string, Override>> parts;
  const auto add = [&](const char* name, auto member) {
    if (whole.*member) parts.emplace_back(name, Override()).second.*member = whole.*member;
  };
  add("memory", &Override::memory);
  add("sharding", &Override::sharding);
  add("grid", &Override::grid);
  add("variant", &Override::variant);
  add("dtype", &Override::dtype);
  add("weight_dtype", &Override::weight_dtype);
  add("fidelity", &Override::fidelity);
  add("fp32_dest_acc", &Override::fp32_dest_acc);
  for (const Setting& setting : whole.config) parts.emplace_back(setting.name, Override{.config = {setting}});
  return parts;
}

void merge(Override& into, const Override& part) {
  const auto take = [&](auto... members) { ((into.*members = part.*members ? part.*members : into.*members), ...); };
  take(&Override::memory, &Override::sharding, &Override::grid, &Override::variant, &Override::dtype,
       &Override::weight_dtype, &Override::fidelity, &Override::fp32_dest_acc);
  into.config.insert(into.config.begin(), part.config.begin(), part.config.end());
}

// Of a convolution that goes through L1 in slices. For any other call, interleaved.
MemoryLayout slice_layout(const Call& call) {
  const auto* conv = call.as<kernels::Conv2d>();
  return conv != nullptr && conv->tuning ? conv->tuning->slice_layout : MemoryLayout::Interleaved;
}

// How many of the pin's wishes the call does not meet.
int misses(const Call& call, const Override& pin) {
  const kernels::MemoryConfig& memory = call.outputs[0].memory;
  const auto* matmul = call.as<kernels::Matmul>();
  const std::vector<Setting> own = kernels::settings_of(call);
  const auto is_own = [&](const Setting& setting) { return std::ranges::count(own, setting.name, &Setting::name) > 0; };
  const std::optional<GridSize> grid = kernels::grid_of(call);
  return (pin.memory && memory.buffer != pin.memory) +
         (pin.sharding && memory.layout != pin.sharding &&
          (pin.sharding == MemoryLayout::Interleaved || slice_layout(call) != pin.sharding)) +
         (pin.variant && (matmul == nullptr || !matmul->config || matmul->config->variant != pin.variant)) +
         (pin.grid && (!grid || grid->cores() > pin.grid->cores() || grid->y > pin.grid->y)) +
         !std::ranges::all_of(pin.config, is_own);
}

std::string why_none(const Call& call, const Override& pin) {
  const bool sharded = pin.sharding && pin.sharding != MemoryLayout::Interleaved;
  if (sharded && pin.memory == kernels::BufferType::Dram) return "an op writes shards only in L1";
  if (pin.variant == kernels::MatmulVariant::DramSharded) {
    return "dram_sharded needs constant weights, at most 32 rows, a core for each bank and a width-sharded output";
  }
  if (pin.variant == kernels::MatmulVariant::Minimal)
    return "minimal needs one matrix of weights, no transposes, no shards and at least 2x2 cores";
  if (call.is<kernels::Matmul>()) {
    return "2d writes block shards, 1d_in0 width shards and 1d_in1 height shards. batched is for two batched operands, "
           "which take no shards here";
  }
  return sharded ? "TTNN has no form of this op that writes such shards" : "TTNN has no such form of this op";
}

// Where the tensors lie rarely decides whether settings are legal, so one call of each variant and sharding stands for
// all.
bool is_alike(const Call& first, const Call& second) {
  return kernels::config_of(first).variant == kernels::config_of(second).variant &&
         first.inputs[0].memory.layout == second.inputs[0].memory.layout &&
         first.outputs[0].memory.layout == second.outputs[0].memory.layout;
}

std::string text_with(const Call& call, const Override& pin) {
  std::string text = kernels::choice_text(call);
  for (const Setting& setting : kernels::settings_of(call)) {
    const bool is_pinned = std::ranges::count(pin.config, setting.name, &Setting::name) > 0;
    if (is_pinned && setting.name.starts_with("out_")) text += fmt::format(", {}={}", setting.name, setting.value);
  }
  return text;
}

}  // namespace

std::vector<std::string> step_ids(const Executable& executable) {
  std::map<std::string, int> counts;
  std::vector<std::string> ids;
  for (const Step& step : executable.steps) {
    const std::string id = step.source.name + ":" + step.ttnn_op.substr(step.ttnn_op.rfind('.') + 1);
    const int count = is_view(step) ? 1 : ++counts[id];
    ids.push_back(count == 1 ? id : fmt::format("{}#{}", id, count));
  }
  return ids;
}

bool pins_arithmetic(const Override& pin) { return pin.fidelity || pin.fp32_dest_acc || pin.weight_dtype || pin.dtype; }

bool is_named(const Source& source, const std::string& pattern) {
  return matches(pattern, source.name) || matches(pattern, source.location);
}

bool is_named(const Step& step, const std::string& id, const std::string& pattern) {
  return !is_view(step) && (matches(pattern, id) || is_named(step.source, pattern));
}

std::vector<Override> overrides_by_step(const Executable& executable, const std::vector<Override>& overrides,
                                        const Takes& takes) {
  const std::vector<std::string> ids = step_ids(executable);
  std::vector<Override> merged(ids.size());
  for (const Override& given : overrides) {
    std::vector<size_t> matched;
    for (size_t index = 0; index < ids.size(); ++index) {
      const Step& step = executable.steps[index];
      if (is_named(step, ids[index], given.match)) matched.push_back(index);
    }
    if (matched.empty()) {
      const auto nearest = std::ranges::min_element(ids, {}, [&](llvm::StringRef id) {
        return std::min(id.edit_distance(given.match), id.rsplit(':').first.edit_distance(given.match));
      });
      throw Error("the override for '{}' matches no op{}. `tensim explain` lists them; a fusion may have taken it in",
                  given.match, nearest == ids.end() ? "" : fmt::format("; the nearest is '{}'", *nearest));
    }
    for (const auto& [name, part] : parts_of(given)) {
      bool taken = false;
      for (const size_t index : matched) {
        if (!takes(index, part)) continue;
        merge(merged[index], part);
        taken = true;
      }
      if (!taken)
        throw Error("the override for '{}' sets {}, which {} does not have", given.match, name, ids[matched[0]]);
    }
  }
  return merged;
}

Override pin_for(const Call& call) {
  const kernels::MemoryConfig& memory = call.outputs[0].memory;
  Override pin{.memory = memory.buffer, .sharding = memory.layout, .config = kernels::settings_of(call)};
  const auto* matmul = call.as<kernels::Matmul>();
  if (matmul != nullptr && !pin.config.empty()) pin.variant = matmul->config->variant;
  if (slice_layout(call) != MemoryLayout::Interleaved) pin.sharding = slice_layout(call);
  // A program config settles the cores by itself.
  if (pin.config.empty() && memory.shard) pin.grid = kernels::grid_of(call);
  return pin;
}

std::vector<Call> pinned_choices(const Call& call, kernels::ChoiceContext context, const Override& pin,
                                 const std::string& id, const sim::Board& board) {
  if (pin.grid && (pin.grid->x > board.grid.x || pin.grid->y > board.grid.y)) {
    throw Error("the override for {} is not legal: {} has only {}x{} cores. The nearest legal grid is {}x{}", id,
                board.name, board.grid.x, board.grid.y, std::min(pin.grid->x, board.grid.x),
                std::min(pin.grid->y, board.grid.y));
  }
  context.grid = pin.grid.value_or(board.grid);
  context.thorough = true;
  // A result that must reach DRAM is copied there afterwards.
  if (!call.traits().in_place) context.output = kernels::Freedom::Any;
  std::vector<Call> all = kernels::choices(call, board, context);

  std::vector<Call> legal;
  std::vector<Call> refused;
  std::optional<std::string> first_rule;
  for (const Call& base : all) {
    if (misses(base, pin) > 0) continue;
    const Call choice = kernels::with_settings(base, pin.config, board);
    const std::optional<std::string> rule = kernels::broken_rule(choice, board);
    if (!rule && std::ranges::count(legal, choice) == 0) legal.push_back(choice);
    if (!first_rule) first_rule = rule;
    if (rule && std::ranges::none_of(refused, std::bind_front(is_alike, base))) refused.push_back(base);
  }
  if (!legal.empty()) return legal;

  std::optional<Call> nearest = nearest_legal(refused, pin.config, board);
  const auto distance = [&](const Call& choice) {
    const bool is_sharded = pin.sharding && pin.sharding != MemoryLayout::Interleaved;
    return std::tuple(kernels::broken_rule(choice, board).has_value(), misses(choice, pin),
                      choice.outputs[0].sharded() != is_sharded, is_sharded && choice.outputs[0].in_dram());
  };
  std::vector<std::tuple<bool, int, bool, bool>> distances;
  for (const Call& choice : std::span(all).first(nearest ? 0 : all.size())) distances.push_back(distance(choice));
  if (!nearest) {
    const Call& base = all[std::ranges::min_element(distances) - distances.begin()];
    nearest = nearest_legal({&base, 1}, pin.config, board).value_or(base);
  }
  throw Error("the override for {} is not legal: {}.\nThe nearest legal choice is {}", id,
              first_rule ? *first_rule : why_none(call, pin), text_with(*nearest, pin));
}

}  // namespace tensim::compiler
