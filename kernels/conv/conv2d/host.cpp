#include "kernels/conv/conv2d/host.h"

#include "kernels/conv/conv2d/sharding.h"
#include "kernels/conv/fold/folding.h"
#include "kernels/conv/sliced_image.h"
#include "kernels/conv/window_geometry.h"
#include "kernels/core/shardings.h"
#include "kernels/eltwise/binary/op.h"
#include "kernels/eltwise/unary/op.h"
#include "kernels/matmul/matmul/op.h"
#include "kernels/memory/move/op.h"

namespace tensim::kernels {
namespace {

// A slice's result is always in tiles, and its shards are always freed.
ConvSharding for_slices(ConvSharding sharding) {
  sharding.options.output_layout = Layout::Tile;
  sharding.options.frees_input = sharding.options.moves_halo = true;
  return sharding;
}

// Without `run`.
SlicedImage sliced_image(const ConvSharding& whole, const Window& window) {
  const ConvSharding each = for_slices(whole);
  const auto need = [each, window](const Window& slice) {
    return each.l1_need(slice, slice == window ? each.input_shards(slice, each.input_cores(slice, each.scheme(slice)))
                                               : each.slice_shards(slice));
  };
  return {window, whole.params().spacing, whole.options.output_layout, need,
          [each](const Window& slice) { return each.slice_shards(slice); }};
}

class ConvHost {
 public:
  explicit ConvHost(Expansion& expansion)
      : expansion_(expansion),
        params_(*expansion.call().as<Conv2d>()),
        sharding_{expansion.call(), expansion.board(), options_of(expansion.call(), expansion.board()),
                  expansion.input()},
        window_(params_.window) {}

  TensorSpec run() {
    const ConvOptions& options = sharding_.options;
    const bool through_dram = options.slicing ? options.slicing->axis != SliceAxis::None : sharding_.image.in_dram();
    if (options.folds.value_or(folds_unasked()) && window_.height.stride * window_.width.stride > 1) fold();
    if (sharding_.is_matmul(window_)) return multiply(shard(sharding_));
    if (options.output_layout == Layout::RowMajor && is_block_float(expansion_.output().dtype))
      throw Error("a convolution cannot give rows of a block format");
    return through_dram ? convolve_from_dram() : convolve_whole(sharding_);
  }

 private:
  // Windows that tile the image exactly become the pixels of a smaller image with more channels.
  [[nodiscard]] bool folds_unasked() const {
    const auto tiles = [](const WindowAxis& axis) {
      return axis.stride == axis.kernel && axis.dilation == 1 && axis.padded_input() % axis.stride == 0;
    };
    const TensorSpec& image = sharding_.image;
    const bool is_padded =
        window_.height.padded_input() > window_.height.input || window_.width.padded_input() > window_.width.input;
    return tiles(window_.height) && tiles(window_.width) &&
           (image.memory.layout == MemoryLayout::HeightSharded || (image.in_dram() && !(image.tiled() && is_padded)));
  }

  void fold() {
    sharding_.image = launch_fold(expansion_, sharding_.image, window_);
    for (WindowAxis* axis : {&window_.height, &window_.width})
      *axis = {.input = axis->padded_input() / axis->stride, .kernel = ceil_div(axis->kernel, axis->stride)};
  }

  // Unset if the image stays in the shards that it has.
  [[nodiscard]] std::optional<WindowCores> new_cores(const ConvSharding& sharding) const {
    const TensorSpec& image = sharding.image;
    if (!image.in_l1_shards()) return sharding.input_cores(window_, sharding.scheme(window_));
    const ConvOptions& options = sharding.options;
    const WindowCores own = WindowCores::of(image.memory);
    const ShardSpec& shard = *image.memory.shard;
    const bool is_matmul = sharding.is_matmul(window_);
    const bool blocks = own.layout == MemoryLayout::BlockSharded;
    if (is_matmul && blocks && image.dim(-1) != own.across() * shard.width)
      return sharding.input_cores(window_, MemoryLayout::BlockSharded);
    const bool in_tiles = is_matmul || own.layout == MemoryLayout::WidthSharded;
    const bool unusable = (own.column_major && !blocks) || (is_matmul && shard.height % kTileSide != 0) ||
                          shard.width % (in_tiles ? kTileSide : kChannelAlignment) != 0;
    if (!unusable && !options.input_on_cores && !options.reshards) return std::nullopt;
    if (!options.scheme) throw Error("the image must be resharded, and that needs a shard_layout");
    const WindowCores cores = sharding.input_cores(window_, *options.scheme);
    return unusable || cores != own ? std::optional(cores) : std::nullopt;
  }

  // A copy in L1 moves up into the place of an original that is freed there.
  TensorSpec replace(const TensorSpec& original, const TensorSpec& copy) {
    return sharding_.options.frees_input && !original.in_dram() ? expansion_.launch(Move(), {copy}, copy) : copy;
  }

  TensorSpec shard(const ConvSharding& sharding) {
    TensorSpec image = flatten_image(expansion_, sharding.image);
    const std::optional<WindowCores> cores = new_cores(sharding);
    if (!cores) return image;
    if (sharding.is_matmul(window_)) {
      if (!image.sharded() && !sharding.options.scheme) return image;
      if (!image.tiled() && cores->layout != MemoryLayout::HeightSharded) {
        // Only height shards are tilized in place.
        if (image.sharded()) image = expansion_.to_memory(image, kInL1);
        image = replace(image, expansion_.to_layout(image, Layout::Tile));
      }
    }
    return replace(image, expansion_.to_memory(image, sharding.input_shards(window_, *cores).memory));
  }

  TensorSpec multiply(const TensorSpec& pixels) {
    std::vector<TensorSpec> operands = expansion_.call().inputs;
    const TensorSpec image = operands[0] = with_layout(pixels, Layout::Tile);
    // Shards that the call made itself are already padded to whole tiles.
    const bool is_padded = pixels.sharded() && pixels.memory != sharding_.image.memory;
    expansion_.to_layout(is_padded ? with_shape(pixels, image.padded_shape()) : pixels, Layout::Tile);
    operands[1] = with_shape(operands[1], {1, 1, image.dim(-1), operands[1].dim(-1)});
    if (!image.in_l1_shards()) return multiply_interleaved(operands);
    const TensorSpec output = sharding_.output_shards(window_, WindowCores::of(image.memory));
    const ConvBlocks blocks = sharding_.blocks(window_, image, output);
    const ShardSpec& shard = *output.memory.shard;
    const bool by_height = output.memory.layout == MemoryLayout::HeightSharded;
    const MatmulConfig config{.variant = by_height ? MatmulVariant::MulticastIn1 : MatmulVariant::Multicast2d,
                              .grid = shard.bounding_box().size(),
                              .in0_block_w = blocks.act_block_w,
                              .per_core_m = shard.height / kTileSide,
                              .per_core_n = shard.width / kTileSide,
                              .out_block_h = shard.height / kTileSide,
                              .out_block_w = shard.width / kTileSide,
                              .out_subblock_h = blocks.out_subblock_h,
                              .out_subblock_w = blocks.out_subblock_w,
                              .transpose_mcast = shard.column_major,
                              .fuse_batch = true};
    return expansion_.invoke(Matmul{.config = config, .activation = params_.activation}, operands, output);
  }

  // Without a program config, ttnn.linear fuses no activation, and a bias only if all is in DRAM.
  TensorSpec multiply_interleaved(std::vector<TensorSpec> operands) {
    const TensorSpec output = with_layout(with_memory(expansion_.output(), kInDram), Layout::Tile);
    const TensorSpec bias = operands.back();
    const bool adds_apart = expansion_.call().has(Conv2d::Bias) && !operands[0].in_dram();
    if (adds_apart) operands.pop_back();
    expansion_.invoke(Matmul(), operands, output);
    if (adds_apart) expansion_.invoke(Binary(), {output, bias}, output);
    if (params_.activation) expansion_.invoke(Unary{{*params_.activation}}, {output}, output);
    return output;
  }

  TensorSpec convolve(const ConvSharding& sharding, const Window& window, const TensorSpec& shards, bool frees_shards) {
    const auto [halo, conv] = sharding.ops(window, shards);
    if (halo) {
      expansion_.launch(*halo);
      if (frees_shards && sharding.options.moves_halo) expansion_.launch(Move(), halo->outputs, halo->outputs[0]);
    } else {
      expansion_.to_layout(shards, Layout::RowMajor);
    }
    expansion_.launch(conv);
    return conv.outputs[0];
  }

  // A plain convolution lets go of shards that it made itself. A transposed one keeps them.
  TensorSpec convolve_whole(const ConvSharding& sharding) {
    const TensorSpec shards = shard(sharding);
    const bool are_its_own = shards.memory != expansion_.input().memory && !params_.is_transposed();
    return convolve(sharding, window_, shards, sharding.options.frees_input || are_its_own);
  }

  TensorSpec convolve_from_dram() {
    const sim::Board& board = expansion_.board();
    if (!sliced_image(sharding_, window_).choose(sharding_.options.slicing, board) && !params_.options &&
        sharding_.is_depthwise_1d(window_)) {
      expansion_.approximate("TTNN cannot fit so many depthwise channels in L1, and they are timed as dense ones");
      sharding_.allows_depthwise = false;
    }
    SlicedImage sliced = sliced_image(sharding_, window_);
    std::optional<Slicing> slicing = sliced.choose(sharding_.options.slicing, board);
    if (!slicing) {
      if (params_.options || !sliced.shrink_batch(board)) sliced.refuse(board);
      expansion_.approximate("TTNN cannot slice so large a batch to fit L1, and it is timed in parts");
      slicing = sliced.choose(std::nullopt, board);
    }
    sharding_.image = unflatten_image(expansion_, sharding_.image, window_, params_.spacing);
    const ConvSharding each = for_slices(sharding_);
    if (slicing->count == 1 && sliced.window == window_) return expansion_.to_memory(convolve_whole(each), kInDram);
    if (sharding_.image.memory != kInDram) throw Error("only an image that is interleaved in DRAM can be sliced");
    sliced.run = [&](const Window& slice, const TensorSpec& shards) { return convolve(each, slice, shards, true); };
    return flatten_image(expansion_, sliced.launch(expansion_, sharding_.image, *slicing));
  }

  Expansion& expansion_;
  const Conv2d& params_;
  ConvSharding sharding_;
  Window window_;  // After any folding.
};

// TTNN gives the output's channels as many cores as they can use, unless it is told to keep to the input's grid.
void pin_cores(ConvSharding& sharding) {
  const Window& window = sharding.params().window;
  const TensorSpec& image = sharding.image;
  const WindowCores output = WindowCores::of(sharding.call.outputs[0].memory);
  const bool keeps_shards = image.in_l1_shards() && image.memory.layout == output.layout &&
                            WindowCores::of(image.memory).down() == output.down();
  ConvOptions& options = sharding.options;
  options.scheme = output.layout;
  options.column_major = output.column_major;
  WindowCores input = output;
  if (output.layout != MemoryLayout::HeightSharded) {
    input = keeps_shards
                ? WindowCores::of(image.memory)
                : WindowCores::make(output.layout, output.down(), sharding.input_cores(window, output.layout).across(),
                                    sharding.board, output.column_major);
  }
  options.output_on_cores = output.layout == MemoryLayout::BlockSharded &&
                            WindowCores::of(sharding.output_shards(window, input).memory) != output;
  options.input_on_cores = !(keeps_shards && options.output_on_cores);
  options.cores = options.output_on_cores ? output.grid : input.grid;
}

ConvSharding tuned_sharding(const Call& call, const sim::Board& board) {
  const ConvTuning tuning = call.as<Conv2d>()->tuning.value_or(ConvTuning());
  return {call,
          board,
          {.act_block_h = tuning.act_block_h,
           .act_double_buffer = tuning.buffers > 1,
           .weights_double_buffer = tuning.buffers > 1,
           .full_inner_dim = tuning.full_inner_dim != 0,
           .scheme = tuning.slicing.axis == SliceAxis::None ? std::nullopt : std::optional(tuning.slice_layout),
           .tables_in_dram = true,
           .folds = false,
           .slicing = tuning.slicing,
           .output_layout = call.outputs[0].layout},
          call.inputs[0]};
}

}  // namespace

std::optional<Slicing> fewest_slices(const Call& call, SliceAxis axis, const sim::Board& board) {
  return sliced_image(tuned_sharding(call, board), call.as<Conv2d>()->window).choose(Slicing{axis, 0}, board);
}

ConvOptions options_of(const Call& call, const sim::Board& board) {
  const Conv2d& params = *call.as<Conv2d>();
  check_window(params.window);
  if (params.options) return *params.options;
  const TensorSpec& output = call.outputs[0];
  ConvSharding sharding = tuned_sharding(call, board);
  if (sharding.options.slicing != Slicing()) return sharding.options;
  if (output.in_l1_shards()) {
    pin_cores(sharding);
  } else if (call.inputs[0].memory == kInDram && !sharding.is_matmul(params.window)) {
    // A single slice would reshape the image twice, for nothing.
    const std::optional<Slicing> slicing = sliced_image(sharding, params.window).choose(std::nullopt, board);
    if (!slicing || slicing->count > 1) sharding.options.slicing = slicing;
  }
  return sharding.options;
}

TensorSpec launch_convolution(Expansion& expansion) { return ConvHost(expansion).run(); }

}  // namespace tensim::kernels
