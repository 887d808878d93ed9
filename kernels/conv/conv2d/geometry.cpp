#include "kernels/conv/conv2d/geometry.h"

#include <algorithm>

#include "base/error.h"

namespace tensim::kernels {
namespace {

// TTNN's own estimate of a transfer: its GB/s grow in a line with its size, up to a peak.
struct AssumedRate {
  double least;
  double peak;
  double peak_size;

  [[nodiscard]] double at(Bytes size) const {
    constexpr double kSmallest = 16;
    const double within = std::clamp(static_cast<double>(size.count), kSmallest, peak_size);
    return least + (peak - least) * (within - kSmallest) / (peak_size - kSmallest);
  }
};

// These are constants of TTNN's host code, and time nothing here.
struct AssumedCosts {
  double ghz;
  AssumedRate local;
  AssumedRate dram;
  AssumedRate multicast;
  double tilize;  // Cycles for a tile, to bfloat16 and to a block format.
  double tilize_to_blocks;
};
// NOLINTNEXTLINE(modernize-use-std-numbers): 0.318 is a rate, and not 1/pi.
constexpr AssumedCosts kAssumedOnWormhole{1, {0.868, 27.84, 1024}, {0.436, 28.411, 2048}, {0.318, 25.345, 65536}, 61,
                                          40};
constexpr AssumedCosts kAssumedOnBlackhole{
    1.35, {1.124, 80.48, 4096}, {0.671, 80.885, 2048}, {0.182, 57.677, 65536}, 72, 60};

// TTNN splits a height-sharded gather if, by its estimate, the multiplying then starts sooner.
bool split_pays(const ConvGeometry& conv, const sim::Board& board) {
  const AssumedCosts& costs = board.architecture == "blackhole" ? kAssumedOnBlackhole : kAssumedOnWormhole;
  const auto cycles = [&](Bytes size, double gb_per_s) {
    return costs.ghz * static_cast<double>(size.count) / gb_per_s;
  };
  const Bytes pixels = conv.read_size * (conv.blocks.act_block_h * kTileSide * conv.reads_per_pixel);
  const Bytes block = tile_size(conv.weight_type) * conv.weight_tiles();
  const double gather = cycles(pixels, costs.local.at(conv.read_size));
  const double weights =
      cycles(block, costs.dram.at(tile_size(conv.weight_type))) + cycles(block, costs.multicast.at(block));
  const double tilize = (is_block_float(conv.output_type) ? costs.tilize_to_blocks : costs.tilize) *
                        static_cast<double>(conv.act_tiles());
  return gather / 2 + std::max(weights, tilize) < std::max(gather + tilize, weights);
}

const ShardSpec& shard_of(const TensorSpec& tensor) {
  if (!tensor.in_l1_shards() || !tensor.memory.shard)
    throw Error("the convolution's device op needs a sharded input and output");
  return *tensor.memory.shard;
}

ConvBlocks checked(const ConvBlocks& blocks) {
  if (std::min({blocks.act_block_h, blocks.act_block_w, blocks.out_subblock_h, blocks.out_subblock_w}) < 1)
    throw Error("a convolution's blocks must be at least one tile each way");
  return blocks;
}

}  // namespace

ConvGeometry::ConvGeometry(const DeviceOp& op, const sim::Board& board)
    : blocks(checked(op.as<DeviceConv2d>()->blocks)),
      layout(op.outputs[0].memory.layout),
      depthwise(op.as<DeviceConv2d>()->depthwise_1d),
      height_blocks(ceil_div(ceil_div(shard_of(op.outputs[0]).height, kTileSide), blocks.act_block_h)),
      width(ceil_div(shard_of(op.outputs[0]).width, kTileSide)),
      slices(ceil_div(op.inputs[0].padded_width(), shard_of(op.inputs[0]).width)),
      image_row(ceil_div(op.as<DeviceConv2d>()->window.width.output(), kTileSide)),
      gathered_type(op.inputs[0].dtype),
      output_type(op.outputs[0].dtype),
      weight_type(op.input(DeviceConv2d::Weight).dtype),
      partial_type(output_type),
      has_bias(op.has(DeviceConv2d::Bias)),
      gives_rows(!op.outputs[0].tiled()) {
  const Window& window = op.as<DeviceConv2d>()->window;
  const int64_t channels = shard_of(op.inputs[0]).width;
  const int64_t taps = window.height.kernel * window.width.kernel;
  const Bytes pixel = element_size(gathered_type) * channels;
  if (layout == MemoryLayout::WidthSharded) {
    // A block is the whole window, for some or all of the core's channels.
    window_steps = std::max<int64_t>(taps * channels / kTileSide / blocks.act_block_w, 1);
    reads_per_pixel = taps;
    read_size = Bytes(ceil_div(pixel.count, window_steps));
  } else if (depthwise) {
    window_steps = blocks.act_block_w > width ? 1 : taps;
    read_size = pixel * (taps / window_steps);
  } else {
    // A block is one row of the window, or all of them.
    const bool whole = blocks.act_block_w > ceil_div(window.width.kernel * channels, kTileSide) ||
                       blocks.activation_reuse || (blocks.full_inner_dim && layout == MemoryLayout::BlockSharded);
    const int64_t joined = window.width.dilation > 1 ? 1 : window.width.kernel;
    window_steps = whole ? 1 : window.height.kernel;
    reads_per_pixel = taps / window_steps / joined;
    read_size = pixel * joined;
  }
  multicasts = layout != MemoryLayout::HeightSharded && (slices > 1 || op.outputs[0].width_tiles() > width);
  weights_stay = layout == MemoryLayout::HeightSharded && height_blocks > 1 && !depthwise;
  split_reader = blocks.act_block_h > 1 && layout != MemoryLayout::WidthSharded && !depthwise &&
                 blocks.split_reader.value_or(layout == MemoryLayout::BlockSharded || blocks.activation_reuse ||
                                              split_pays(*this, board));
  packer_accumulates = op.compute.packer_l1_acc && k_blocks() > (has_bias ? 1 : 2) && !depthwise;
  if (packer_accumulates) partial_type = op.compute.fp32_dest_acc ? DataType::Float32 : DataType::BFloat16;
}

int64_t ConvGeometry::rows_of(int reader) const {
  if (!split_reader) return reader == 0 ? blocks.act_block_h : 0;
  return (blocks.act_block_h + 1 - reader) / 2;
}

int64_t ConvGeometry::gathered_buffer(int reader) const {
  if (gathers_in_place() || rows_of(reader) == 0) return 0;
  if (layout == MemoryLayout::WidthSharded) return 2 * blocks.act_block_w;
  if (blocks.activation_reuse) return image_row * blocks.act_block_w;
  return rows_of(reader) * blocks.act_block_w * (blocks.act_double_buffer ? 2 : 1);
}

int64_t ConvGeometry::weight_buffer() const {
  return weight_tiles() * (weights_stay ? k_blocks() : blocks.weights_double_buffer ? 2 : 1);
}

Bytes ConvGeometry::buffers() const {
  return tile_size(gathered_type) * (gathered_buffer(0) + gathered_buffer(1)) +
         tile_size(output_type) * (act_tiles() + multicast_buffer()) +
         tile_size(weight_type) * (weight_buffer() + (has_bias ? width : 0)) +
         tile_size(partial_type) * partial_buffer() + kConvScratch;
}

}  // namespace tensim::kernels
