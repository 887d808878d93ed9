// A call's program config as named numbers, and in words.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "kernels/choices/families.h"
#include "kernels/common/program.h"
#include "kernels/matmul/default_config.h"

namespace tensim::kernels {
namespace {

// Visits (name, number) for each setting, under the names that TTNN gives them.
template <typename Call, typename Visit>
void for_each_setting(Call& call, Visit visit) {
  if (auto* matmul = std::get_if<Matmul>(&call.params); matmul != nullptr && matmul->config) {
    auto& config = *matmul->config;
    if (config.variant == MatmulVariant::MultiCore) return;
    visit("in0_block_w", config.in0_block_w);
    visit("per_core_M", config.per_core_m);
    visit("per_core_N", config.per_core_n);
    if (config.variant == MatmulVariant::DramSharded) return;
    visit("out_block_h", config.out_block_h);
    visit("out_block_w", config.out_block_w);
    visit("out_subblock_h", config.out_subblock_h);
    visit("out_subblock_w", config.out_subblock_w);
  } else if (auto* attention = std::get_if<Sdpa>(&call.params)) {
    visit("q_chunk_size", attention->q_chunk);
    visit("k_chunk_size", attention->k_chunk);
  } else if (auto* conv = std::get_if<Conv2d>(&call.params); conv != nullptr && conv->tuning) {
    visit("act_block_h", conv->tuning->act_block_h);
    visit("buffers", conv->tuning->buffers);
  }
}

void follow_settings(OpSpec& call, MatmulConfig& config, std::span<const Setting> given, const sim::Board& board) {
  const auto has = [&](const char* name) { return std::ranges::count(given, name, &Setting::name) > 0; };
  const bool sharded = call.outputs[0].sharded();
  if (has("per_core_M") && !has("out_block_h")) config.out_block_h = config.per_core_m;
  if (has("per_core_N") && !has("out_block_w")) config.out_block_w = config.per_core_n;
  const int64_t dst_tiles = ComputeEngine::dst_capacity(board, Program::compute_mode(call.compute));
  const Subblock usual = choose_subblock(config.out_block_h, config.out_block_w, dst_tiles, sharded);
  if (!has("out_subblock_h")) config.out_subblock_h = has("out_subblock_w") ? 1 : usual.height;
  if (!has("out_subblock_w")) config.out_subblock_w = has("out_subblock_h") ? 1 : usual.width;
  if (sharded) call.outputs[0].memory = matmul_output_shards(call, config, board);
}

}  // namespace

std::vector<Setting> settings_of(const OpSpec& call) {
  std::vector<Setting> settings;
  for_each_setting(call, [&](const char* name, int64_t value) { settings.push_back({name, value}); });
  return settings;
}

OpSpec with_settings(OpSpec call, std::span<const Setting> settings, const sim::Board& board) {
  if (settings.empty()) return call;
  for_each_setting(call, [&](const char* name, int64_t& value) {
    const auto given = std::ranges::find(settings, name, &Setting::name);
    if (given != settings.end()) value = given->value;
  });
  if (auto* matmul = std::get_if<Matmul>(&call.params)) follow_settings(call, *matmul->config, settings, board);
  return call;
}

std::optional<GridSize> grid_of(const OpSpec& call) {
  if (const auto* matmul = std::get_if<Matmul>(&call.params); matmul != nullptr && matmul->config)
    return matmul->config->grid;
  if (const auto* attention = std::get_if<Sdpa>(&call.params)) return attention->grid;
  if (call.outputs[0].sharded()) return call.outputs[0].memory.shard->bounding_box().size();
  return std::nullopt;
}

std::string variant_name(MatmulVariant variant) {
  static constexpr std::array kNames = {"no_reuse", "batched", "2d", "1d_in0", "1d_in1", "dram_sharded"};
  return kNames.at(static_cast<size_t>(variant));
}

std::string to_string(const MemoryConfig& memory) {
  static constexpr std::array kLayouts = {"", "height", "width", "block"};
  const char* const buffer = memory.buffer == BufferType::Dram ? "dram" : "l1";
  if (!memory.shard) return buffer;
  const GridSize grid = memory.shard->bounding_box().size();
  return fmt::format("{} {} {}x{}", buffer, kLayouts.at(static_cast<size_t>(memory.layout)), grid.x, grid.y);
}

std::string choice_text(const OpSpec& call) {
  std::string text = to_string(call.inputs[0].memory);
  const bool is_binary = std::holds_alternative<Binary>(call.params) && call.inputs.size() > 1;
  if (is_binary && call.inputs[1].memory != call.inputs[0].memory) text += " and " + to_string(call.inputs[1].memory);
  text += " -> " + to_string(call.outputs[0].memory);
  if (const auto* matmul = std::get_if<Matmul>(&call.params); matmul != nullptr && matmul->config) {
    text += ", " + variant_name(matmul->config->variant);
  }
  for (const Setting& setting : settings_of(call)) {
    if (!setting.name.starts_with("out_")) text += fmt::format(", {}={}", setting.name, setting.value);
  }
  return text;
}

}  // namespace tensim::kernels
