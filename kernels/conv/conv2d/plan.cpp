// What a convolution launches, and the blocks that the optimizer tries.

#include "kernels/conv/conv2d/host.h"
#include "kernels/conv/conv2d/sharding.h"
#include "kernels/core/costs.h"
#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/core/shardings.h"

namespace tensim::kernels {

Refusal refusal(const Conv2d& params, const Call& /*call*/) {
  using enum UnaryFunction;
  if (!params.activation) return nullptr;
  // TTNN writes these for their input's format, which a convolution does not pass on.
  // clang-format off
  const bool needs_format = is_among(params.activation->function, {
      Neg, Square, Floor, Ceil, Trunc, Frac, Signbit, LogicalNot, Clamp, Eqz, Nez, Gtz, Ltz, Gez, Lez, ReluMax, ReluMin,
      Rsub, AddScalar, Maximum, Minimum, EqualScalar, NotEqualScalar, GreaterScalar, LessScalar, GreaterEqualScalar,
      LessEqualScalar, BitwiseAnd, BitwiseOr, BitwiseXor, ShiftLeft, ShiftRight});
  // clang-format on
  return needs_format || has_own_kernel(params.activation->function) ? "a convolution cannot fuse this function"
                                                                     : nullptr;
}

void expand(const Conv2d& params, Expansion& expansion) {
  if (const std::optional<ConvTuning>& tuning = params.tuning) {
    const std::optional<ShardSpec>& shard = expansion.output().memory.shard;
    const int64_t rows = shard ? shard->height / kTileSide : 0;
    if (tuning->act_block_h < 1 || rows % tuning->act_block_h != 0)
      throw Error("act_block_h={} does not divide a core's {} rows of tiles", tuning->act_block_h, rows);
    if (tuning->buffers > 2) throw Error("buffers must be 1 or 2");
  }
  expansion.deliver(launch_convolution(expansion));
}

std::vector<Call> choices(const Conv2d& params, const Call& call, const sim::Board& board,
                          const ChoiceContext& context) {
  const Window& window = params.window;
  if (window.is_pointwise()) return {};
  const ConvSharding sharding{call, board, {}, call.inputs[0], context.grid};
  const int64_t channels = call.inputs[0].dim(-1);
  const bool splits_channels = channels >= kTileSide && std::max(channels, call.outputs[0].dim(-1)) > kTileSide &&
                               !sharding.is_depthwise_1d(window);
  std::vector<Call> all;
  for (const MemoryLayout layout : {MemoryLayout::HeightSharded, MemoryLayout::BlockSharded}) {
    if (layout == MemoryLayout::BlockSharded && !splits_channels) continue;
    const WindowCores cores = sharding.input_cores(window, layout);
    const TensorSpec output = sharding.output_shards(window, cores);
    if (!context.thorough && !may_fit_l1(output, board)) continue;
    const int64_t rows = output.memory.shard->height / kTileSide;
    for (const ConvTuning tuning : {ConvTuning{largest_divisor(rows, 8), 2}, ConvTuning{largest_divisor(rows, 3), 1}}) {
      Call tuned = call;
      tuned.as<Conv2d>()->tuning = tuning;
      add_placements(all, tuned, sharding.input_shards(window, cores).memory, output.memory);
    }
  }
  return all;
}

std::optional<std::string> placement_refusal(const Conv2d& /*params*/, const Call& /*call*/) { return std::nullopt; }

ProgramConfig config_of(const Conv2d& params) {
  if (!params.tuning) return {};
  return {{{"act_block_h", params.tuning->act_block_h}, {"buffers", params.tuning->buffers}}};
}

void apply_settings(Conv2d& params, Call& /*call*/, std::span<const Setting> settings, const sim::Board& /*board*/) {
  if (params.tuning)
    take_settings(settings, {{"act_block_h", &params.tuning->act_block_h}, {"buffers", &params.tuning->buffers}});
}

Description describe(const DeviceConv2d& params, const DeviceOp& op) {
  const Window& window = params.window;
  const std::string detail = fmt::format("{}x{}/{}", window.height.kernel, window.width.kernel, window.height.stride);
  constexpr std::string_view kSender = "reader_writer_tiled_out_1d_mcast_sender_conv_weights_tiled_col_to_rm_blocks";
  constexpr std::string_view kReceiver =
      "reader_writer_tiled_out_1d_mcast_receiver_conv_weights_tiled_col_to_rm_blocks";
  if (params.depthwise_1d) {
    return {"Conv2d",
            detail + " depthwise",
            CheckedOn::Neither,
            {"compute_depthwise_conv1d", "reader_depthwise_conv1d", kSender, kReceiver}};
  }
  Description description{"Conv2d", detail, CheckedOn::Both};
  const MemoryLayout layout = op.input(DeviceConv2d::Image).memory.layout;
  if (layout == MemoryLayout::WidthSharded) {
    description.kernels = {"activation_reader_width_sharded", "weights_reader_width_sharded"};
  } else if (layout == MemoryLayout::BlockSharded) {
    description.kernels = {"reader_conv_activations_2d_mcast_padded_with_halo_3x3_weights_v2",
                           "writer_tiled_out_2d_mcast_sender_conv_weights_tiled_col_to_rm_blocks",
                           "writer_tiled_out_2d_mcast_receiver_conv_weights_tiled_col_to_rm_blocks"};
  } else {
    description.kernels = {"reader_conv_activations_padded_with_halo_3x3_weights_v2", kSender, kReceiver};
  }
  description.kernels.insert(description.kernels.end(), {"conv_bmm_tilize", "conv_bmm_tilize_col_major_out_blocks"});
  return description;
}

std::string approximation(const DeviceConv2d& params, const DeviceOp& /*op*/, const sim::Board& board) {
  return borrowed_costs(as_chain(params.activation), board);
}

}  // namespace tensim::kernels
