// The shapes that a norm over rows takes, and the shards that the optimizer tries.

#include <algorithm>

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/core/shardings.h"
#include "kernels/core/work_split.h"
#include "kernels/normalization/layer_norm/op.h"

namespace tensim::kernels {
namespace {

// Other shards leave cores idle, or need masks.
bool fills_rectangle(const TensorSpec& tensor, const ShardSpec& shards) {
  return std::ssize(shards.cores()) == shards.bounding_box().size().cores() && tensor.dim(-1) % shards.width == 0;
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

int64_t LayerNorm::subblock_for(int64_t width) const {
  constexpr int64_t kNarrowestDst = 4;
  return subblock > 0 ? subblock : largest_divisor(width, kNarrowestDst);
}

Refusal refusal(const LayerNorm& /*params*/, const Call& call) {
  if (!call.has(LayerNorm::Residual)) return nullptr;
  const TensorSpec& x = call.input(LayerNorm::Input);
  const TensorSpec& residual = call.input(LayerNorm::Residual);
  if (!residual.tiled() || residual.padded_shape() != x.padded_shape())
    return "the residual must be tilized, and have the input's shape";
  return x.sharded() && residual.memory != x.memory ? "the residual must have the input's shards" : nullptr;
}

void expand(const LayerNorm& params, Expansion& expansion) {
  if (params.stage == NormStage::BeforeGather && !expansion.input().sharded()) {
    for (const TensorSpec& input : expansion.call().inputs) expansion.fill_pad(input);
  }
  expansion.launch(params);
}

std::optional<std::string> placement_refusal(const LayerNorm& params, const Call& call) {
  const TensorSpec& x = call.input(LayerNorm::Input);
  if (!x.sharded() && !call.outputs[0].sharded()) return std::nullopt;
  if (x.memory != call.outputs[0].memory && params.stage == NormStage::Whole)
    return "a sharded norm's input and output must have the same shards";
  if (x.memory.layout == MemoryLayout::HeightSharded) return "a norm takes block or width shards, not height shards";
  return std::nullopt;
}

std::vector<Call> choices(const LayerNorm& params, const Call& call, const sim::Board& board,
                          const ChoiceContext& context) {
  std::vector<Call> all = interleaved_choices(call, board, context);
  if (!call.outputs[0].tiled()) return all;
  for (const MemoryConfig& memory : norm_shardings(call.outputs[0], context)) {
    if (memory.shard && !fills_rectangle(call.outputs[0], *memory.shard)) continue;
    const std::optional<Call> choice = in_output_shards(call, memory, context, true);
    if (choice && (context.thorough || (may_fit_l1(choice->outputs[0], board) && !placement_refusal(params, *choice))))
      all.push_back(*choice);
  }
  return all;
}

Description describe(const LayerNorm& params, const DeviceOp& op) {
  const std::string detail = params.rms ? "rms" : "";
  // clang-format off
  if (op.inputs[0].in_l1_shards() && params.stage != NormStage::Whole) {
    return {"LayerNorm", detail, CheckedOn::Neither, {
        "layernorm_sharded_pre_allgather", "layernorm_sharded_post_allgather",
        "reader_mcast_sender_unary_sharded_ln_pre_allgather", "reader_mcast_receiver_unary_sharded_ln_pre_allgather",
        "reader_mcast_sender_unary_sharded_ln_post_allgather", "reader_mcast_receiver_unary_sharded_ln_post_allgather",
        "writer_unary_sharded_ln_pre_all_gather", "writer_unary_sharded_ln", "writer_unary_sharded_ln_rm_gb"}};
  }
  if (params.stage == NormStage::BeforeGather) {
    return {"LayerNormPreAllGather", detail, CheckedOn::Neither, {
        "layernorm_pre_allgather", "rmsnorm_pre_allgather", "reader_unary_interleaved_ln_rm_gb_pre_allgather",
        "writer_unary_interleaved_start_id_blocked"}};
  }
  if (params.stage == NormStage::AfterGather) {
    return {"LayerNormPostAllGather", detail, CheckedOn::Neither, {
        "layernorm_post_allgather", "rmsnorm_post_allgather", "rmsnorm_post_allgather_metal2",
        "reader_unary_interleaved_ln_rm_gb_post_allgather", "writer_unary_interleaved_start_id_blocked",
        "writer_unary_interleaved_row_strided_blocked"}};
  }
  return {"LayerNorm", detail, CheckedOn::Both, {
      "layernorm", "layernorm_large_tensor", "layernorm_sharded", "reader_unary_interleaved_ln",
      "reader_unary_interleaved_ln_rm_gb", "reader_unary_interleaved_ln_large_tensor",
      "reader_mcast_sender_unary_sharded_ln", "reader_mcast_receiver_unary_sharded_ln",
      "writer_unary_interleaved_start_id_blocked", "writer_unary_interleaved_start_id_blocked_rm_output",
      "writer_unary_sharded_ln", "writer_unary_sharded_ln_rm_gb"}};
  // clang-format on
}

std::string approximation(const LayerNorm& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
