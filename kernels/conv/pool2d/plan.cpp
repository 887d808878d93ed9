// What a pool launches.

#include "kernels/conv/pool2d/host.h"
#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/core/shardings.h"

namespace tensim::kernels {

Refusal refusal(const Pool2d& /*params*/, const Call& call) {
  return call.input(Pool2d::Image).dtype == DataType::Float32 ? "a pool has no float32 form" : nullptr;
}

void expand(const Pool2d& /*params*/, Expansion& expansion) { expansion.deliver(launch_pool(expansion)); }

std::vector<Call> choices(const Pool2d& /*params*/, const Call& call, const sim::Board& board,
                          const ChoiceContext& context) {
  std::vector<Call> all;
  for (const MemoryLayout layout : {MemoryLayout::HeightSharded, MemoryLayout::BlockSharded}) {
    const auto [image, output] = pool_shards(call, layout, context.grid, board);
    if (layout == MemoryLayout::BlockSharded && WindowCores::of(output.memory).across() == 1) continue;
    if (!context.thorough && !may_fit_l1(output, board)) continue;
    add_placements(all, call, image.memory, output.memory);
    if (const std::optional<WindowCores> own = producers_cores(image, WindowCores::of(image.memory), context.grid)) {
      Call& in_place = all.emplace_back(call);
      const auto [own_image, own_output] = pool_shards(call, *own, board);
      in_place.inputs[0].memory = own_image.memory;
      in_place.outputs[0].memory = own_output.memory;
    }
  }
  return all;
}

std::optional<std::string> placement_refusal(const Pool2d& /*params*/, const Call& /*call*/) { return std::nullopt; }

Description describe(const DevicePool2d& params, const DeviceOp& /*op*/) {
  const Window& window = params.window;
  return {"Pool2D",
          fmt::format("{} {}x{}", params.average ? "avg" : "max", window.height.kernel, window.width.kernel),
          CheckedOn::Both,
          {"compute_pool_2d", "reader_pool_2d", "compute_mpwi", "reader_mpwi"}};
}

std::string approximation(const DevicePool2d& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
