// The shape of an upsampled image, and what upsampling launches.

#include <algorithm>

#include "kernels/conv/sliced_image.h"
#include "kernels/conv/upsample/op.h"
#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"

namespace tensim::kernels {
namespace {

// By height on as many cores as there are pixels, unless the image has shards of its own.
TensorSpec bilinear_shards(const TensorSpec& image, const sim::Board& board) {
  if (image.in_l1_shards()) return image;
  const int64_t cores = std::min<int64_t>(image.volume() / image.dim(-1), board.grid.cores());
  return WindowCores::make(MemoryLayout::HeightSharded, cores, 1, board).shard(image, 1, 1);
}

void interpolate(const Upsample& params, Expansion& expansion) {
  const TensorSpec& image = expansion.input();
  const TensorSpec shards = bilinear_shards(image, expansion.board());
  if (image.tiled() && shards.memory.shard->height % kTileSide != 0)
    throw Error("shards of {} pixels are not whole tiles; use a row-major image", shards.memory.shard->height);
  const Window window{image.dim(0), {image.dim(1), 3, 1, 1, 1, 1}, {image.dim(2), 3, 1, 1, 1, 1}};
  const DeviceOp halo = halo_op({window, shards.memory.shard->height}, with_pixels(shards, window.input_pixels()));
  const TensorSpec result = with_memory(with_layout(expansion.output(), Layout::RowMajor),
                                        upsampled_memory(params, image, expansion.board()));
  if (!image.sharded() && !expansion.output().sharded() &&
      std::max(halo_need(halo), shard_size(halo.outputs[0]) + shard_size(result)) >
          room_for_window_op(expansion.board())) {
    expansion.approximate("TTNN interpolates only an image that fits L1, and this one is timed from DRAM");
    expansion.launch_in(Layout::RowMajor, params);
    return;
  }
  expansion.approximate("the halo of bilinear upsampling is timed as that of a 3x3 window");
  expansion.to_memory(image, shards.memory);
  expansion.launch(halo);
  expansion.deliver(expansion.launch(params, halo.outputs, result));
}

}  // namespace

MemoryConfig upsampled_memory(const Upsample& params, const TensorSpec& image, const sim::Board& board) {
  MemoryConfig memory = (params.bilinear ? bilinear_shards(image, board) : image).memory;
  if (!memory.shard) return memory;
  const int64_t scale = params.scale_h * params.scale_w;
  memory.shard->height = params.bilinear
                             ? ceil_div(image.volume() / image.dim(-1) * scale, WindowCores::of(memory).down())
                             : memory.shard->height * scale;
  return memory;
}

Shape upsampled_shape(ShapeRef image, ShapeRef scale, std::string_view mode) {
  expect_rank("an NHWC image", image, 4);
  if (mode != "nearest" && mode != "bilinear") throw Error("needs the mode nearest or bilinear");
  const auto in_range = [](int64_t factor) { return factor > 0 && factor <= kLongestDimension; };
  if (scale.empty() || scale.size() > 2 || !std::ranges::all_of(scale, in_range))
    throw Error("needs one or two positive scale factors");
  return {image[0], image[1] * scale.front(), image[2] * scale.back(), image[3]};
}

Refusal refusal(const Upsample& params, const Call& call) {
  const TensorSpec& image = call.input(Upsample::Image);
  if (params.bilinear && (image.dtype != DataType::BFloat16 || image.dim(-1) % kTileSide != 0))
    return "bilinear upsampling takes only bfloat16, and channels in multiples of 32";
  if (image.volume() != image.padded_volume() && image.tiled()) return "a tiled image must be whole tiles";
  if (params.bilinear && image.sharded() && image.memory.layout != MemoryLayout::HeightSharded)
    return "bilinear upsampling takes only height shards";
  return !params.bilinear && image.tiled() && image.sharded() ? "a sharded image must be row-major" : nullptr;
}

void expand(const Upsample& params, Expansion& expansion) {
  if (params.bilinear) {
    interpolate(params, expansion);
  } else {
    expansion.deliver(expansion.launch(params, {expansion.input()}, with_layout(expansion.output(), Layout::RowMajor)));
  }
}

Description describe(const Upsample& params, const DeviceOp& op) {
  if (params.bilinear)
    return {"Upsample", "bilinear", CheckedOn::Neither, {"bilinear", "reader_bilinear_multi_core_sharded"}};
  const TensorSpec& image = op.input(Upsample::Image);
  if (image.sharded()) return {"Upsample", "nearest", CheckedOn::Neither, {"writer_upsample_multi_core_sharded"}};
  return {"Upsample",
          "nearest",
          image.tiled() ? CheckedOn::Neither : CheckedOn::Blackhole,
          {"reader_upsample_unary_stick_layout_interleaved_start_id", "writer_upsample_interleaved", "untilize",
           "pack_untilize"}};
}

std::string approximation(const Upsample& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
