#include "kernels/core/shardings.h"

#include <algorithm>

#include "kernels/core/shards.h"

namespace tensim::kernels {

MemoryConfig in_shards(const TensorSpec& tensor, MemoryLayout layout, int64_t height, int64_t width, GridSize grid) {
  const GridSize used{static_cast<int>(ceil_div(tensor.width_tiles(), width)),
                      static_cast<int>(ceil_div(tensor.rows() / kTileSide, height))};
  const std::vector<CoreRange> cores = first_cores(used.cores(), layout == MemoryLayout::BlockSharded ? used : grid);
  return {BufferType::L1, layout, ShardSpec{cores, height * kTileSide, width * kTileSide}};
}

MemoryConfig spread_over(const TensorSpec& tensor, MemoryLayout layout, GridSize grid) {
  const bool blocks = layout == MemoryLayout::BlockSharded;
  const int down = blocks ? grid.y : layout == MemoryLayout::HeightSharded ? grid.cores() : 1;
  const int across = blocks ? grid.x : layout == MemoryLayout::WidthSharded ? grid.cores() : 1;
  return in_shards(tensor, layout, ceil_div(tensor.rows() / kTileSide, down), ceil_div(tensor.width_tiles(), across),
                   grid);
}

MemoryConfig even_width_shards(const TensorSpec& tensor, GridSize grid, int most_cores) {
  GridSize best{1, 1};
  for (int x = 1; x <= grid.x; ++x) {
    for (int y = 1; y <= grid.y && x * y <= most_cores; ++y) {
      if (tensor.width_tiles() % (x * y) == 0 && x * y >= best.cores()) best = {x, y};
    }
  }
  return spread_over(tensor, MemoryLayout::WidthSharded, best);
}

Bytes l1_per_core(const TensorSpec& tensor, const sim::Board& board) {
  if (tensor.in_dram()) return {};
  if (tensor.sharded()) return round_up(ShardGrid(tensor).size(), board.l1_alignment);
  return round_up(tensor.page_size(), board.l1_alignment) * ceil_div(tensor.pages(), board.grid.cores());
}

// Whatever makes or reads it needs about as much again.
bool may_fit_l1(const TensorSpec& tensor, const sim::Board& board) {
  return l1_per_core(tensor, board) * 3 <= board.l1_free() * 2;
}

std::vector<MemoryConfig> interleaved_places(const TensorSpec& tensor, Freedom freedom, const sim::Board& board,
                                             bool thorough) {
  constexpr int64_t kSmallShare = 8;
  TensorSpec in_l1 = tensor;
  in_l1.memory = kInL1;
  if (thorough && freedom == Freedom::Any) return {kInDram, kInL1};
  if (freedom != Freedom::Any || !may_fit_l1(in_l1, board)) return {kInDram};
  if (l1_per_core(in_l1, board) * kSmallShare <= board.l1_free()) return {kInL1};
  return {kInDram, kInL1};
}

// The first two tensors that may move do so apart. Any further ones follow the second.
std::vector<Call> interleaved_choices(const Call& call, const sim::Board& board, const ChoiceContext& context) {
  std::vector<Call> all;
  for (const MemoryConfig& place : interleaved_places(call.outputs[0], context.output, board, context.thorough)) {
    for (TensorSpec& output : all.emplace_back(call).outputs) output.memory = place;
  }
  std::vector<size_t> undecided;
  for (size_t index = 0; index < call.inputs.size(); ++index) {
    const std::vector<MemoryConfig> places =
        interleaved_places(call.inputs[index], context.inputs[index], board, context.thorough);
    const size_t before = all.size();
    for (Call& choice : all) {
      choice.inputs[index].memory =
          places.size() > 1 && undecided.size() > 1 ? choice.inputs[undecided[1]].memory : places[0];
    }
    if (places.size() == 1 || undecided.size() > 1) continue;
    undecided.push_back(index);
    for (size_t choice = 0; choice < before; ++choice) all.emplace_back(all[choice]).inputs[index].memory = places[1];
  }
  return all;
}

std::vector<MemoryConfig> offered_shardings(const TensorSpec& output, const ChoiceContext& context) {
  std::vector<MemoryConfig> memories = context.offered;
  if (!context.thorough) return memories;
  for (const MemoryLayout layout :
       {MemoryLayout::HeightSharded, MemoryLayout::WidthSharded, MemoryLayout::BlockSharded})
    memories.push_back(spread_over(output, layout, context.grid));
  return memories;
}

std::optional<Call> in_output_shards(const Call& call, const MemoryConfig& memory, const ChoiceContext& context,
                                     bool only_first) {
  if (!call.outputs[0].tiled() || !call.inputs[0].tiled()) return std::nullopt;
  Call choice = call;
  choice.outputs[0].memory = memory;
  for (size_t index = 0; index < call.inputs.size(); ++index) {
    TensorSpec& input = choice.inputs[index];
    const bool follows = only_first ? index == 0 : context.inputs[index] == Freedom::Any;
    if (follows && input.tiled() && input.volume() == call.outputs[0].volume()) input.memory = memory;
  }
  return choice;
}

std::vector<Call> elementwise_choices(const Call& call, const sim::Board& board, const ChoiceContext& context,
                                      bool only_first) {
  std::vector<Call> all = interleaved_choices(call, board, context);
  if (!call.outputs[0].tiled()) return all;
  for (const MemoryConfig& memory : offered_shardings(call.outputs[0], context)) {
    const std::optional<Call> choice = in_output_shards(call, memory, context, only_first);
    if (choice && (context.thorough || may_fit_l1(choice->outputs[0], board))) all.push_back(*choice);
  }
  return all;
}

void take_settings(std::span<const Setting> settings,
                   std::initializer_list<std::pair<std::string_view, int64_t*>> numbers) {
  for (const auto& [name, number] : numbers) {
    const auto given = std::ranges::find(settings, name, &Setting::name);
    if (given != settings.end()) *number = given->value;
  }
}

double least_dram_ns(std::span<const TensorSpec> inputs, std::span<const TensorSpec> outputs, const sim::Board& board,
                     bool unpadded) {
  double bytes = 0;
  for (const std::span<const TensorSpec> tensors : {inputs, outputs}) {
    for (const TensorSpec& tensor : tensors) {
      if (!tensor.in_dram()) continue;
      const double filled = static_cast<double>(tensor.volume()) / static_cast<double>(tensor.padded_volume());
      bytes += static_cast<double>(tensor.size().count) * (unpadded ? filled : 1);
    }
  }
  return bytes / (board.dram_gb_per_s() * board.dram.efficiency);
}

}  // namespace tensim::kernels
