// What a convolution launches.

#include "kernels/conv/conv2d/geometry.h"
#include "kernels/conv/conv2d/host.h"
#include "kernels/core/costs.h"
#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/matmul/subblock.h"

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
    if (tuning->full_inner_dim > 1) throw Error("full_inner_dim must be 0 or 1");
  }
  expansion.deliver(launch_convolution(expansion));
}

double least_ns(const DeviceConv2d& /*params*/, const DeviceOp& op, const sim::Board& board) {
  const ConvGeometry plan(op, board);
  if (plan.depthwise) return 0;
  const Subblock subblock{plan.blocks.out_subblock_h, plan.blocks.out_subblock_w};
  // The activations are unpacked in the output's format, into which they were tilized.
  OpTensors tilized = op;
  tilized.inputs[0].dtype = plan.output_type;
  const int64_t products = plan.height_blocks * plan.k_blocks() * plan.act_tiles() * plan.width;
  return board.to_ns(least_product_cycles(tilized, subblock, board) * products);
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
