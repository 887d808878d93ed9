// What a convolution launches, and the blocks that the optimizer tries.

#include "kernels/conv/conv2d/op.h"
#include "kernels/conv/window_call.h"
#include "kernels/core/costs.h"
#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/program.h"
#include "kernels/core/rules.h"
#include "kernels/core/shardings.h"
#include "kernels/eltwise/unary/op.h"
#include "kernels/matmul/matmul/op.h"
#include "kernels/matmul/subblock.h"

namespace tensim::kernels {

Refusal refusal(const Conv2d& params, const Call& /*call*/) {
  using enum UnaryFunction;
  return params.activation && is_among(params.activation->function,
                                       {Neg, Square, Floor, Ceil, Trunc, Frac, Signbit, LogSigmoid, LogicalNot, Clamp})
             ? "a convolution cannot fuse this function"
             : nullptr;
}

void expand(const Conv2d& params, Expansion& expansion) {
  if (params.window.is_pointwise()) {
    const TensorSpec product = expansion.invoke(Matmul(), expansion.call().inputs, expansion.output());
    if (params.activation) expansion.launch(Unary{{*params.activation}}, {product}, product);
    return;
  }
  const int64_t dst_tiles =
      ComputeEngine::dst_capacity(expansion.board(), Program::compute_mode(expansion.call().compute));
  // When TTNN chooses the sharding, it also takes the smallest block: one row of tiles.
  const ConvTuning tuning = params.tuning.value_or(ConvTuning());
  expand_window_call(
      expansion, params.window, [&](const Window& window, const TensorSpec& halo, const TensorSpec& output) {
        const int64_t rows = output.memory.shard->height / kTileSide;
        if (tuning.act_block_h < 1 || rows % tuning.act_block_h != 0)
          throw Error("act_block_h={} does not divide a core's {} rows of tiles", tuning.act_block_h, rows);
        if (tuning.buffers > 2) throw Error("buffers must be 1 or 2");
        const Subblock subblock = choose_subblock(tuning.act_block_h, output.memory.shard->width / kTileSide, dst_tiles,
                                                  /*sharded_output=*/true);
        const int64_t depth = ceil_div(window.width.kernel * halo.memory.shard->width, kTileSide);
        return DeviceConv2d{
            window,
            params.groups,
            params.activation,
            {tuning.act_block_h, depth, subblock.height, subblock.width, tuning.buffers > 1, tuning.buffers > 1}};
      });
}

std::vector<Call> choices(const Conv2d& params, const Call& call, const sim::Board& board,
                          const ChoiceContext& context) {
  if (params.window.is_pointwise()) return {};
  return window_choices(call, params.window, board, context, [](const Call& placed) {
    const int64_t rows = placed.outputs[0].memory.shard->height / kTileSide;
    std::vector<Call> tuned(2, placed);
    tuned[0].as<Conv2d>()->tuning = {largest_divisor(rows, 8), 2};
    tuned[1].as<Conv2d>()->tuning = {largest_divisor(rows, 3), 1};
    return tuned;
  });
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
  const CheckedOn checked = op.input(DeviceConv2d::Image).memory.layout == MemoryLayout::WidthSharded
                                ? CheckedOn::Neither
                                : CheckedOn::Blackhole;
  return {"Conv2d", fmt::format("{}x{}/{}", window.height.kernel, window.width.kernel, window.height.stride), checked};
}

std::string approximation(const DeviceConv2d& params, const DeviceOp& /*op*/, const sim::Board& board) {
  return params.activation ? borrowed_costs(std::span(&*params.activation, 1), board) : "";
}

}  // namespace tensim::kernels
