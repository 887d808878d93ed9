// What a pool launches.

#include "kernels/conv/pool2d/op.h"
#include "kernels/conv/window_call.h"
#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/core/shardings.h"
#include "kernels/reduction/reduce/op.h"

namespace tensim::kernels {

Refusal refusal(const Pool2d& /*params*/, const Call& call) {
  return call.input(Pool2d::Image).dtype == DataType::Float32 ? "a pool has no float32 form" : nullptr;
}

void expand(const Pool2d& params, Expansion& expansion) {
  const Window& window = params.window;
  const auto covers = [](const WindowAxis& axis) {
    return axis.kernel == axis.input && axis.padded_input() == axis.input;
  };
  const auto pool = [&](const Window& slice, const TensorSpec& /*halo*/, const TensorSpec& /*output*/) {
    return DevicePool2d{slice, params.average, params.count_include_pad};
  };
  if (expand_window_call(expansion, window, pool, covers(window.height) && covers(window.width))) return;
  // A window over the whole image is a reduction, as in TTNN's global pooling.
  const int64_t channels = expansion.input().dim(-1);
  const TensorSpec images = expansion.reshape(expansion.to_layout(expansion.input(), Layout::Tile),
                                              {window.batch, 1, window.input_pixels() / window.batch, channels});
  expansion.deliver(expansion.invoke(Reduce{params.average ? ReduceFunction::Mean : ReduceFunction::Max, {2}}, {images},
                                     with_shape(images, {window.batch, 1, 1, channels})));
}

std::vector<Call> choices(const Pool2d& params, const Call& call, const sim::Board& board,
                          const ChoiceContext& context) {
  return window_choices(call, params.window, board, context, [](const Call& placed) { return std::vector{placed}; });
}

std::optional<std::string> placement_refusal(const Pool2d& /*params*/, const Call& /*call*/) { return std::nullopt; }

Description describe(const DevicePool2d& params, const DeviceOp& /*op*/) {
  const Window& window = params.window;
  return {"Pool2D", fmt::format("{} {}x{}", params.average ? "avg" : "max", window.height.kernel, window.width.kernel),
          CheckedOn::Blackhole};
}

std::string approximation(const DevicePool2d& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
