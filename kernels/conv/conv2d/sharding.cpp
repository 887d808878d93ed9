#include "kernels/conv/conv2d/sharding.h"

#include <numeric>

#include "kernels/conv/conv2d/geometry.h"
#include "kernels/core/shardings.h"
#include "kernels/core/work_split.h"

namespace tensim::kernels {
namespace {

int64_t channel_unit(const ConvSharding& conv, const Window& window, MemoryLayout layout) {
  const bool in_tiles = conv.image.tiled() || layout == MemoryLayout::WidthSharded || conv.is_matmul(window);
  return in_tiles ? kTileSide : kChannelAlignment;
}

// The first in TTNN's list that divides the block. Only one that spans the block's width may be taller than a tile.
std::pair<int64_t, int64_t> conv_subblock(int64_t height, int64_t width, bool fp32_dest_acc) {
  static constexpr std::array<std::pair<int64_t, int64_t>, 19> kShapes = {{{2, 4},
                                                                           {4, 2},
                                                                           {1, 8},
                                                                           {8, 1},
                                                                           {1, 7},
                                                                           {7, 1},
                                                                           {2, 3},
                                                                           {3, 2},
                                                                           {1, 6},
                                                                           {6, 1},
                                                                           {1, 5},
                                                                           {5, 1},
                                                                           {2, 2},
                                                                           {1, 4},
                                                                           {4, 1},
                                                                           {1, 3},
                                                                           {3, 1},
                                                                           {1, 2},
                                                                           {2, 1}}};
  for (const auto& [down, across] : kShapes) {
    const bool fits_dst = !fp32_dest_acc || down * across <= 4;
    if (fits_dst && height % down == 0 && width % across == 0 && (down == 1 || across == width)) return {down, across};
  }
  return {1, 1};
}

Halo halo_before(const ConvSharding& conv, const Window& window, const TensorSpec& output) {
  return {window, output.memory.shard->height, conv.options.tables_in_dram, conv.params().spacing};
}

// The halo's output, the buffers and the result.
Bytes convolving_need(const ConvSharding& conv, const Window& window, const TensorSpec& shards) {
  const DeviceOp op = conv.ops(window, shards).conv;
  const DeviceOp halo = halo_op(halo_before(conv, window, op.outputs[0]), shards);
  return shard_size(halo.outputs[0]) + ConvGeometry(op, conv.board).buffers() + shard_size(op.outputs[0]);
}

}  // namespace

bool ConvSharding::is_matmul(const Window& window) const {
  return window.is_pointwise() && !params().is_transposed() && options.scheme != MemoryLayout::WidthSharded;
}

bool ConvSharding::is_depthwise_1d(const Window& window) const {
  const int64_t groups = params().groups;
  return allows_depthwise && groups == image.dim(-1) && groups == call.outputs[0].dim(-1) && groups > 1 &&
         window.height.input == 1 && window.height.kernel == 1 && !call.has(Conv2d::Bias) && !is_matmul(window) &&
         !params().is_transposed();
}

MemoryLayout ConvSharding::scheme(const Window& window) const {
  using enum MemoryLayout;
  if (options.scheme) return *options.scheme;
  if (is_depthwise_1d(window) || is_matmul(window)) return HeightSharded;
  if (params().options && params().options->output_layout == Layout::RowMajor && options.act_block_h > 1 &&
      window.output_pixels() < kTileSide)
    throw Error("act_block_h_override is more than the output's one row of tiles");
  MemoryLayout best = HeightSharded;
  Bytes least;
  for (const MemoryLayout layout : {HeightSharded, BlockSharded, WidthSharded}) {
    const WindowCores cores = input_cores(window, layout);
    const int used = std::max(cores.count(), WindowCores::of(output_shards(window, cores).memory).count());
    if (layout == BlockSharded && used < grid.x) continue;
    const Bytes need = convolving_need(*this, window, input_shards(window, cores));
    if (layout == HeightSharded || need < least) std::tie(best, least) = std::pair(layout, need);
  }
  return best;
}

WindowCores ConvSharding::input_cores(const Window& window, MemoryLayout layout) const {
  const bool blocks = layout == MemoryLayout::BlockSharded;
  const bool column_major = blocks && options.column_major;
  if (options.input_on_cores) return {layout, options.cores, column_major};
  const int most_down = !blocks ? grid.cores() : column_major ? grid.x : grid.y;
  const int most_across = !blocks ? grid.cores() : column_major ? grid.y : grid.x;
  const int64_t rows = ceil_div(window.output_pixels(), kTileSide * std::max<int64_t>(options.act_block_h, 1));
  const int64_t columns = ceil_div(image.dim(-1), channel_unit(*this, window, layout));
  // A matmul has the same cores for its input and its output, and no padding on any.
  const int64_t across =
      is_matmul(window) ? largest_divisor(std::gcd(columns, ceil_div(call.outputs[0].dim(-1), kTileSide)), most_across)
                        : useful_cores(columns, most_across);
  return WindowCores::make(layout, useful_cores(rows, most_down), across, board, column_major);
}

TensorSpec ConvSharding::input_shards(const Window& window, const WindowCores& cores) const {
  const Shape& spacing = params().spacing;
  const int64_t pixels =
      window.batch * ceil_div(window.height.input, spacing[0]) * ceil_div(window.width.input, spacing[1]);
  const bool any_height = cores.layout == MemoryLayout::WidthSharded && !image.tiled();
  return cores.shard(with_pixels(image, pixels), any_height ? 1 : kTileSide, channel_unit(*this, window, cores.layout));
}

TensorSpec ConvSharding::slice_shards(const Window& window) const {
  ConvSharding in_rows = *this;
  in_rows.image = with_layout(image, Layout::RowMajor);
  in_rows.options.act_block_h = 0;
  return in_rows.input_shards(window, in_rows.input_cores(window, scheme(window)));
}

TensorSpec ConvSharding::output_shards(const Window& window, const WindowCores& input) const {
  const TensorSpec result{{1, 1, window.output_pixels(), call.outputs[0].dim(-1)}, call.outputs[0].dtype, Layout::Tile};
  if (input.layout == MemoryLayout::HeightSharded || is_matmul(window))
    return input.shard(result, kTileSide, kTileSide);
  const GridSize limit = options.output_on_cores ? ShardSpec{options.cores}.bounding_box().size() : grid;
  const int most = input.layout == MemoryLayout::WidthSharded ? limit.cores() : input.column_major ? limit.y : limit.x;
  return WindowCores::make(input.layout, input.down(), useful_cores(result.width_tiles(), most), board,
                           input.column_major)
      .shard(result, kTileSide, kTileSide);
}

ConvBlocks ConvSharding::blocks(const Window& window, const TensorSpec& shards, const TensorSpec& output) const {
  const MemoryLayout layout = shards.memory.layout;
  const int64_t rows = output.memory.shard->height / kTileSide;
  const int64_t channels = shards.memory.shard->width;
  ConvBlocks sizes{.act_block_h = options.act_block_h > 0 ? largest_divisor(rows, options.act_block_h) : rows,
                   .act_double_buffer = options.act_double_buffer && !options.activation_reuse,
                   .weights_double_buffer = options.weights_double_buffer && !options.activation_reuse,
                   .full_inner_dim = options.full_inner_dim && layout == MemoryLayout::BlockSharded,
                   .split_reader = options.split_reader,
                   .activation_reuse = options.activation_reuse && layout == MemoryLayout::HeightSharded};
  const bool whole_window = sizes.full_inner_dim || sizes.activation_reuse || layout == MemoryLayout::WidthSharded;
  int64_t depth = channels * window.width.kernel * (whole_window ? window.height.kernel : 1);
  if (layout == MemoryLayout::WidthSharded) {
    if (channels % (kTileSide * options.act_block_w_div) != 0)
      throw Error("a core's {} channels are not {} times a whole number of tiles", channels, options.act_block_w_div);
    depth /= options.act_block_w_div;
  }
  // A depthwise window is one block only if it is one packet.
  if (is_depthwise_1d(window) && layout == MemoryLayout::HeightSharded) {
    const bool joined = window.width.dilation == 1 && channels % kTileSide == 0 &&
                        element_size(shards.dtype) * depth <= board.noc.max_packet;
    if (!joined) depth = channels;
  }
  sizes.act_block_w = ceil_div(depth, kTileSide);
  if (sizes.activation_reuse && sizes.act_block_h <= ceil_div(window.width.output(), kTileSide))
    throw Error("activation reuse needs a block of more pixels than a row of the output");
  std::tie(sizes.out_subblock_h, sizes.out_subblock_w) =
      conv_subblock(sizes.act_block_h, output.memory.shard->width / kTileSide, call.compute.fp32_dest_acc);
  return sizes;
}

ShardedConv ConvSharding::ops(const Window& window, const TensorSpec& shards) const {
  TensorSpec output = output_shards(window, WindowCores::of(shards.memory));
  const bool depthwise = is_depthwise_1d(window) && shards.memory.layout == MemoryLayout::HeightSharded;
  const DeviceConv2d conv{window,    params().groups,        params().activation, blocks(window, shards, output),
                          depthwise, options.tables_in_dram, /*fast_tilize=*/true};
  output.layout = options.output_layout;
  ShardedConv all{.conv = DeviceOp(call, conv)};
  const bool is_padded = window.height.padded_input() > window.height.input ||
                         window.width.padded_input() > window.width.input || params().is_transposed();
  if (is_padded || shards.memory.layout != MemoryLayout::WidthSharded)
    all.halo = halo_op(halo_before(*this, window, output), shards);
  all.conv.inputs[0] = all.halo ? all.halo->outputs[0] : with_layout(shards, Layout::RowMajor);
  all.conv.outputs = {output};
  // The weights are prepared for these blocks.
  const ConvGeometry geometry(all.conv, board);
  all.conv.inputs[1] =
      with_shape(all.conv.inputs[1], {1, 1, geometry.k_blocks() * geometry.weight_rows() * kTileSide, output.dim(-1)});
  return all;
}

Bytes ConvSharding::l1_need(const Window& window, const TensorSpec& shards) const {
  const TensorSpec output = output_shards(window, WindowCores::of(shards.memory));
  const DeviceOp halo = halo_op(halo_before(*this, window, output), shards);
  // TTNN leaves out the halo's own buffers. A compiled call must fit with them.
  const Bytes gathering = params().options ? shard_size(shards) + shard_size(halo.outputs[0]) : halo_need(halo);
  return std::max(gathering, convolving_need(*this, window, shards));
}

}  // namespace tensim::kernels
