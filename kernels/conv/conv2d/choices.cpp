// The shardings, slices and blocks of a convolution that the optimizer tries, and their settings.

#include "kernels/conv/conv2d/host.h"
#include "kernels/conv/conv2d/sharding.h"
#include "kernels/core/shardings.h"
#include "kernels/core/work_split.h"

namespace tensim::kernels {
namespace {

// Tall blocks read the weights less often, and need more L1.
constexpr int64_t kTallBlock = 8;
constexpr int64_t kShortBlock = 3;

Call with_tuning(Call call, const ConvTuning& tuning) {
  call.as<Conv2d>()->tuning = tuning;
  return call;
}

const char* slices_name(SliceAxis axis) { return axis == SliceAxis::Height ? "height_slices" : "width_slices"; }

// Nothing if the image fits L1 whole. Each slice costs a halo and five launches, so the axis with fewer is the
// likelier.
void add_sliced(std::vector<Call>& all, const Call& call, MemoryLayout layout, const sim::Board& board,
                const ChoiceContext& context) {
  if (call.inputs[0].memory != kInDram || call.outputs[0].memory != kInDram || context.grid != board.grid) return;
  std::vector<ConvTuning> tunings;
  for (const SliceAxis axis : {SliceAxis::Height, SliceAxis::Width}) {
    ConvTuning lean{1, 1, 0, {axis}, layout};
    ConvTuning roomy{kTallBlock / 2, 2, 0, {axis}, layout};
    for (ConvTuning* tuning : {&lean, &roomy})
      tuning->slicing = fewest_slices(with_tuning(call, *tuning), axis, board).value_or(Slicing());
    if (roomy.slicing.count == 1) return;
    // Larger buffers are worth half as many slices again.
    const bool is_roomy = roomy.slicing.count > 0 && 2 * roomy.slicing.count <= 3 * lean.slicing.count + 1;
    if (is_roomy || lean.slicing.count > 1) tunings.push_back(is_roomy ? roomy : lean);
  }
  std::ranges::sort(tunings, {},
                    [](const ConvTuning& tuning) { return std::pair(tuning.slicing.count, tuning.slicing.axis); });
  if (!context.thorough && tunings.size() > 1) tunings.resize(1);
  for (const ConvTuning& tuning : tunings) all.push_back(with_tuning(call, tuning));
}

}  // namespace

std::vector<Call> choices(const Conv2d& params, const Call& call, const sim::Board& board,
                          const ChoiceContext& context) {
  using enum MemoryLayout;
  const Window& window = params.window;
  if (window.is_pointwise()) return {};
  const ConvSharding sharding{call, board, {}, call.inputs[0], context.grid};
  const int64_t channels = call.inputs[0].dim(-1);
  const bool splits_channels = channels >= kTileSide && std::max(channels, call.outputs[0].dim(-1)) > kTileSide &&
                               !sharding.is_depthwise_1d(window);
  // Width shards give every core all the pixels, so they suit only an image with too few for a column of cores.
  const bool is_deep = window.output_pixels() < kTileSide * context.grid.y && channels > kTileSide * context.grid.x &&
                       channels % kTileSide == 0 && call.outputs[0].dim(-1) % kTileSide == 0 && !params.is_transposed();
  std::vector<Call> all;
  for (const MemoryLayout layout : {HeightSharded, BlockSharded, WidthSharded}) {
    if ((layout != HeightSharded && !splits_channels) || (layout == WidthSharded && !is_deep)) continue;
    const bool fills_columns = call.outputs[0].dim(-1) >= kTileSide * context.grid.x;
    if (layout == HeightSharded || (layout == BlockSharded && (fills_columns || context.thorough)))
      add_sliced(all, call, layout, board, context);
    const WindowCores cores = sharding.input_cores(window, layout);
    const TensorSpec output = sharding.output_shards(window, cores);
    if (!context.thorough && !may_fit_l1(output, board)) continue;
    const int64_t rows = output.memory.shard->height / kTileSide;
    std::vector<ConvTuning> tunings = {{largest_divisor(rows, kTallBlock), 2}, {largest_divisor(rows, kShortBlock), 1}};
    if (layout == BlockSharded && !params.is_transposed() && window.height.kernel > 1)
      tunings.push_back({largest_divisor(rows, kShortBlock), 2, 1});
    const std::optional<WindowCores> own = producers_cores(call.inputs[0], cores, context.grid);
    for (const ConvTuning& tuning : tunings) {
      add_placements(all, with_tuning(call, tuning), sharding.input_shards(window, cores).memory, output.memory);
      if (!own) continue;
      Call& in_place = all.emplace_back(with_tuning(call, tuning));
      in_place.inputs[0].memory = sharding.input_shards(window, *own).memory;
      in_place.outputs[0].memory = sharding.output_shards(window, *own).memory;
      in_place.as<Conv2d>()->tuning->act_block_h =
          largest_divisor(in_place.outputs[0].memory.shard->height / kTileSide, tuning.act_block_h);
    }
  }
  return all;
}

std::optional<std::string> placement_refusal(const Conv2d& params, const Call& call) {
  const bool in_blocks = call.outputs[0].memory.layout == MemoryLayout::BlockSharded ||
                         (params.tuning && params.tuning->slice_layout == MemoryLayout::BlockSharded);
  if (params.tuning && params.tuning->full_inner_dim != 0 && (!in_blocks || params.is_transposed()))
    return "full_inner_dim is for a plain convolution in block shards";
  return std::nullopt;
}

ProgramConfig config_of(const Conv2d& params) {
  if (!params.tuning) return {};
  const ConvTuning& tuning = *params.tuning;
  ProgramConfig config{
      {{"act_block_h", tuning.act_block_h}, {"buffers", tuning.buffers}, {"full_inner_dim", tuning.full_inner_dim}}};
  if (tuning.slicing.axis == SliceAxis::None) return config;
  config.settings.push_back({slices_name(tuning.slicing.axis), tuning.slicing.count});
  config.variant =
      tuning.slice_layout == MemoryLayout::BlockSharded ? "slices in block shards" : "slices in height shards";
  return config;
}

// Other blocks may need another number of slices.
void apply_settings(Conv2d& params, Call& call, std::span<const Setting> settings, const sim::Board& board) {
  if (!params.tuning) return;
  ConvTuning& tuning = *params.tuning;
  take_settings(
      settings,
      {{"act_block_h", &tuning.act_block_h}, {"buffers", &tuning.buffers}, {"full_inner_dim", &tuning.full_inner_dim}});
  if (tuning.slicing.axis == SliceAxis::None) return;
  tuning.slicing = fewest_slices(call, tuning.slicing.axis, board).value_or(tuning.slicing);
  take_settings(settings, {{slices_name(tuning.slicing.axis), &tuning.slicing.count}});
}

}  // namespace tensim::kernels
