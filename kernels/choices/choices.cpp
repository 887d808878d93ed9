// Finds the family that lists a call's choices. Most ops only read and write interleaved tensors, in DRAM or in L1.
#include "kernels/choices/choices.h"

#include <algorithm>

#include "base/error.h"
#include "kernels/choices/families.h"
#include "kernels/common/shards.h"
#include "kernels/ops.h"

namespace tensim::kernels {
namespace {

template <typename... Params>
bool is_one_of(const OpSpec& call) {
  return (std::holds_alternative<Params>(call.params) || ...);
}

// The first two tensors that may move do so apart. Any further ones follow the second.
std::vector<OpSpec> interleaved_choices(const OpSpec& call, const sim::Board& board, const ChoiceContext& context) {
  std::vector<OpSpec> all;
  for (const MemoryConfig& place : interleaved_places(call.outputs[0], context.output, board, context.thorough)) {
    for (TensorSpec& output : all.emplace_back(call).outputs) output.memory = place;
  }
  std::vector<size_t> undecided;
  for (size_t index = 0; index < call.inputs.size(); ++index) {
    const std::vector<MemoryConfig> places =
        interleaved_places(call.inputs[index], context.inputs[index], board, context.thorough);
    const size_t before = all.size();
    for (OpSpec& choice : all) {
      choice.inputs[index].memory =
          places.size() > 1 && undecided.size() > 1 ? choice.inputs[undecided[1]].memory : places[0];
    }
    if (places.size() == 1 || undecided.size() > 1) continue;
    undecided.push_back(index);
    for (size_t choice = 0; choice < before; ++choice) all.emplace_back(all[choice]).inputs[index].memory = places[1];
  }
  return all;
}

bool is_rectangle(const ShardSpec& shards) {
  return std::ssize(shards.cores()) == shards.bounding_box().size().cores();
}

std::optional<std::string> broken_norm_rule(const OpSpec& call) {
  const TensorSpec& x = call.inputs[0];
  if (!x.sharded() && !call.outputs[0].sharded()) return std::nullopt;
  if (x.memory != call.outputs[0].memory) return "a sharded norm's input and output must have the same shards";
  if (x.memory.layout == MemoryLayout::HeightSharded) return "a norm takes block or width shards, not height shards";
  if (!is_rectangle(*x.memory.shard)) return "a sharded norm's cores must form a rectangle";
  if (x.dim(-1) % x.memory.shard->width != 0) return "a sharded norm's shards must divide its rows evenly";
  return std::nullopt;
}

// The op works in its output's shards, on each operand that has as many tiles.
std::vector<OpSpec> sharded_choices(const OpSpec& call, const sim::Board& board, const ChoiceContext& context) {
  const TensorSpec& output = call.outputs[0];
  const bool is_norm = is_one_of<LayerNorm>(call);
  if (!output.tiled() || !call.inputs[0].tiled()) return {};
  std::vector<MemoryConfig> memories = context.offered;
  const bool is_short = output.rows() / kTileSide < context.grid.y;
  if (is_norm && is_short) {
    for (const int cores : {context.grid.cores() / 2, context.grid.x})
      memories.push_back(even_width_shards(output, context.grid, cores));
  }
  if (context.thorough) {
    memories.push_back(spread_over(output, MemoryLayout::HeightSharded, context.grid));
    memories.push_back(spread_over(output, MemoryLayout::WidthSharded, context.grid));
  }
  if (context.thorough || (is_norm && !is_short))
    memories.push_back(spread_over(output, MemoryLayout::BlockSharded, context.grid));

  std::vector<OpSpec> all;
  for (const MemoryConfig& memory : memories) {
    OpSpec choice = call;
    choice.outputs[0].memory = memory;
    for (size_t index = 0; index < call.inputs.size(); ++index) {
      TensorSpec& input = choice.inputs[index];
      const bool follows = is_norm || is_one_of<Unary>(call) ? index == 0 : context.inputs[index] == Freedom::Any;
      if (follows && input.tiled() && input.volume() == output.volume()) input.memory = memory;
    }
    if (context.thorough || (may_fit_l1(choice.outputs[0], board) && !(is_norm && broken_norm_rule(choice))))
      all.push_back(choice);
  }
  return all;
}

// TTNN sizes its buffers for a whole chunk, so none is longer than the sequence.
std::vector<OpSpec> attention_choices(const OpSpec& call, const sim::Board& board, const ChoiceContext& context) {
  const auto chunk = [](const TensorSpec& tensor, int64_t most) { return std::min(most, tensor.padded_height()); };
  // The mask must be in DRAM.
  ChoiceContext own = context;
  std::fill(own.inputs.begin() + 3, own.inputs.end(), Freedom::Dram);
  std::vector<OpSpec> all;
  for (OpSpec choice : interleaved_choices(call, board, own)) {
    for (const auto& [queries, keys] : {std::pair(64, 256), std::pair(256, 256)}) {
      auto& params = std::get<Sdpa>(choice.params);
      params.q_chunk = chunk(call.inputs[0], queries);
      params.k_chunk = chunk(call.inputs[1], keys);
      if (context.grid != board.grid) params.grid = context.grid;
      all.push_back(choice);
    }
  }
  return all;
}

}  // namespace

std::vector<OpSpec> choices(const OpSpec& call, const sim::Board& board, const ChoiceContext& context) {
  std::vector<OpSpec> all = {call};
  if (group_of(call) != nullptr) return all;
  const auto add = [&](const std::vector<OpSpec>& more) {
    for (const OpSpec& choice : more) {
      if (std::ranges::find(all, choice) == all.end()) all.push_back(choice);
    }
  };
  if (is_one_of<Matmul>(call)) {
    add(matmul_choices(call, board, context));
  } else if (is_one_of<Conv2d, Pool2d>(call)) {
    add(window_choices(call, board, context));
  } else if (is_one_of<Sdpa>(call)) {
    add(attention_choices(call, board, context));
  } else if (is_one_of<UpdateCache, FillCache>(call)) {
    // Positions must be in DRAM.
    ChoiceContext own = context;
    std::fill(own.inputs.begin() + 2, own.inputs.end(), Freedom::Dram);
    add(interleaved_choices(call, board, own));
  } else if (!is_one_of<SdpaDecode, Gather, Scatter, TopK>(call)) {
    // The last three of those leave their result where their input was, whatever is asked.
    add(interleaved_choices(call, board, context));
    if (is_one_of<Unary, Binary, LayerNorm>(call)) add(sharded_choices(call, board, context));
  }
  return all;
}

std::optional<std::string> broken_rule(const OpSpec& call, const sim::Board& board) {
  try {
    std::optional<std::string> rule;
    if (is_one_of<Matmul>(call)) rule = broken_matmul_rule(call);
    if (is_one_of<LayerNorm>(call)) rule = broken_norm_rule(call);
    if (const auto* attention = std::get_if<Sdpa>(&call.params);
        attention != nullptr && (attention->q_chunk % kTileSide != 0 || attention->k_chunk % kTileSide != 0)) {
      rule = "q_chunk and k_chunk must be multiples of 32";
    }
    if (rule) return rule;
    for (const OpSpec& op : device_ops(call, board)) {
      const Bytes need = l1_needed(op, board);
      if (need <= board.l1_free()) continue;
      return fmt::format("it needs {} of L1 on a core, and {} are free", to_string(need), to_string(board.l1_free()));
    }
    return std::nullopt;
  } catch (const Error& error) {
    return error.what();
  }
}

double least_ns(const OpSpec& op, const sim::Board& board) {
  // Others may read or write only a part of a tensor.
  const bool moves_all = is_one_of<Matmul, Unary, Binary, Where, Softmax, LayerNorm, Reduce, ToMemory, Reshape, Permute,
                                   Concat, Sdpa, CreateHeads, ConcatHeads, RotaryEmbedding>(op);
  double bytes = 0;
  for (const std::vector<TensorSpec>* tensors : {&op.inputs, &op.outputs}) {
    for (const TensorSpec& tensor : *tensors) {
      const bool is_table =
          is_one_of<RotaryEmbedding, Sdpa>(op) && tensors == &op.inputs && &tensor != op.inputs.data();
      if (!moves_all || !tensor.in_dram() || is_table) continue;
      const double filled = static_cast<double>(tensor.volume()) / static_cast<double>(tensor.padded_volume());
      bytes += static_cast<double>(tensor.size().count) * (is_one_of<Permute>(op) ? filled : 1);
    }
  }
  const double compute = is_one_of<Matmul>(op) ? board.to_ns(Cycles(least_matmul_cycles(op, board))) : 0;
  return std::max(bytes / (board.dram_gb_per_s() * board.dram.efficiency), compute);
}

}  // namespace tensim::kernels
