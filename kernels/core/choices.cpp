#include "kernels/core/choices.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "kernels/core/op_types.h"
#include "kernels/core/ops.h"
#include "kernels/eltwise/binary/op.h"

namespace tensim::kernels {

std::vector<Call> choices(const Call& call, const sim::Board& board, const ChoiceContext& context) {
  ChoiceContext own = context;
  const auto movable = static_cast<int64_t>(call.places_before(call.traits().first_in_dram));
  if (call.traits().first_in_dram < kMostOperandNames)
    std::fill(own.inputs.begin() + movable, own.inputs.end(), Freedom::Dram);
  std::vector<Call> all = {call};
  for (Call& choice : type_of(call).choices(call, board, own)) {
    if (std::ranges::find(all, choice) == all.end()) all.push_back(std::move(choice));
  }
  return all;
}

std::optional<std::string> broken_rule(const Call& call, const sim::Board& board) {
  try {
    if (std::optional<std::string> rule = type_of(call).placement_refusal(call)) return rule;
    for (const DeviceOp& op : device_ops(call, board)) {
      const Bytes need = l1_needed(op, board);
      if (need <= board.l1_free()) continue;
      return fmt::format("it needs {} of L1 on a core, and {} are free", to_string(need), to_string(board.l1_free()));
    }
    return std::nullopt;
  } catch (const Error& error) {
    return error.what();
  }
}

double least_ns(const DeviceOp& op, const sim::Board& board) { return type_of(op).least_ns(op, board); }

ProgramConfig config_of(const Call& call) { return type_of(call).config_of(call); }

Call with_settings(Call call, std::span<const Setting> settings, const sim::Board& board) {
  if (!settings.empty()) type_of(call).apply_settings(call, settings, board);
  return call;
}

std::optional<GridSize> grid_of(const Call& call) {
  if (const std::optional<GridSize> grid = config_of(call).grid) return grid;
  if (call.outputs[0].sharded()) return call.outputs[0].memory.shard->bounding_box().size();
  return std::nullopt;
}

std::string to_string(const MemoryConfig& memory) {
  static constexpr std::array kLayouts = {"", "height", "width", "block"};
  const char* const buffer = memory.buffer == BufferType::Dram ? "dram" : "l1";
  if (!memory.shard) return buffer;
  const GridSize grid = memory.shard->bounding_box().size();
  return fmt::format("{} {} {}x{}", buffer, kLayouts.at(static_cast<size_t>(memory.layout)), grid.x, grid.y);
}

std::string choice_text(const Call& call) {
  std::string text = to_string(call.inputs[0].memory);
  if (call.is<Binary>() && call.inputs.back().memory != call.inputs[0].memory)
    text += " and " + to_string(call.inputs.back().memory);
  text += " -> " + to_string(call.outputs[0].memory);
  const ProgramConfig config = config_of(call);
  if (!config.variant.empty()) text += ", " + config.variant;
  for (const Setting& setting : config.settings) {
    if (!setting.name.starts_with("out_") && setting.value != 0)
      text += fmt::format(", {}={}", setting.name, setting.value);
  }
  return text;
}

}  // namespace tensim::kernels
