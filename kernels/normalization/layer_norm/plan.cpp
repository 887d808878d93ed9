// The shapes that a norm over rows takes, and the shards that the optimizer tries.

#include <algorithm>

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/core/shardings.h"
#include "kernels/normalization/layer_norm/op.h"

namespace tensim::kernels {
namespace {

bool is_rectangle(const ShardSpec& shards) {
  return std::ssize(shards.cores()) == shards.bounding_box().size().cores();
}

// Few rows of tiles would leave cores idle, unless the rows themselves are divided.
std::vector<MemoryConfig> norm_shardings(const TensorSpec& output, const ChoiceContext& context) {
  ChoiceContext own = context;
  const bool is_short = output.rows() / kTileSide < context.grid.y;
  if (is_short) {
    for (const int cores : {context.grid.cores() / 2, context.grid.x})
      own.offered.push_back(even_width_shards(output, context.grid, cores));
  } else if (!context.thorough) {
    own.offered.push_back(spread_over(output, MemoryLayout::BlockSharded, context.grid));
  }
  return offered_shardings(output, own);
}

}  // namespace

Shape row_norm_shape(const std::vector<ShapeRef>& operands, ShapeRef normalized) {
  const ShapeRef shape = operands[0];
  if (normalized.empty() || normalized.size() > shape.size() ||
      !std::ranges::equal(shape.last(normalized.size()), normalized))
    throw Error("needs a normalized_shape that is the end of {}", to_string(shape));
  expect_one_each(operands, volume(normalized));
  return copy_of(shape);
}

Refusal refusal(const LayerNorm& /*params*/, const Call& /*call*/) { return nullptr; }

void expand(const LayerNorm& params, Expansion& expansion) { expansion.launch(params); }

std::optional<std::string> placement_refusal(const LayerNorm& /*params*/, const Call& call) {
  const TensorSpec& x = call.input(LayerNorm::Input);
  if (!x.sharded() && !call.outputs[0].sharded()) return std::nullopt;
  if (x.memory != call.outputs[0].memory) return "a sharded norm's input and output must have the same shards";
  if (x.memory.layout == MemoryLayout::HeightSharded) return "a norm takes block or width shards, not height shards";
  if (!is_rectangle(*x.memory.shard)) return "a sharded norm's cores must form a rectangle";
  if (x.dim(-1) % x.memory.shard->width != 0) return "a sharded norm's shards must divide its rows evenly";
  return std::nullopt;
}

std::vector<Call> choices(const LayerNorm& params, const Call& call, const sim::Board& board,
                          const ChoiceContext& context) {
  std::vector<Call> all = interleaved_choices(call, board, context);
  if (!call.outputs[0].tiled()) return all;
  for (const MemoryConfig& memory : norm_shardings(call.outputs[0], context)) {
    const std::optional<Call> choice = in_output_shards(call, memory, context, true);
    if (choice && (context.thorough || (may_fit_l1(choice->outputs[0], board) && !placement_refusal(params, *choice))))
      all.push_back(*choice);
  }
  return all;
}

Description describe(const LayerNorm& params, const DeviceOp& /*op*/) {
  return {"LayerNorm", params.rms ? "rms" : "", CheckedOn::Both};
}

std::string approximation(const LayerNorm& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
