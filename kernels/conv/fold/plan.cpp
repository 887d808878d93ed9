// What folding launches, and how it appears in reports.

#include "kernels/conv/fold/folding.h"
#include "kernels/conv/window_call.h"
#include "kernels/core/description.h"
#include "kernels/core/rules.h"
#include "kernels/core/work_split.h"
#include "kernels/shape/pad/op.h"

namespace tensim::kernels {
namespace {

// Shards are padded by a halo, as for a window of one pixel.
TensorSpec padded_image(Expansion& expansion, const TensorSpec& image, Window window) {
  const Shape shape = {window.batch, window.height.padded_input(), window.width.padded_input(), image.dim(-1)};
  if (shape == image.shape) return image;
  if (!image.in_l1_shards())
    return expansion.invoke(Pad{{0, window.height.pad_before, window.width.pad_before, 0}}, {image},
                            with_shape(image, shape));
  for (WindowAxis* axis : {&window.height, &window.width}) axis->kernel = axis->stride = axis->dilation = 1;
  const int64_t share = ceil_div(window.output_pixels(), WindowCores::of(image.memory).down());
  const DeviceOp halo = halo_op({window, share}, with_pixels(image, window.input_pixels()));
  expansion.launch(halo);
  return with_shape(halo.outputs[0], shape);
}

}  // namespace

TensorSpec folded(const Fold& params, const TensorSpec& image) {
  const int64_t patch = params.stride_h * params.stride_w;
  const bool divides = image.dim(-3) % params.stride_h == 0 && image.dim(-2) % params.stride_w == 0;
  const int64_t channels = image.dim(-1) * patch;
  TensorSpec output = with_shape(
      with_layout(image, Layout::RowMajor),
      divides ? Shape{image.dim(-4), image.dim(-3) / params.stride_h, image.dim(-2) / params.stride_w, channels}
              : Shape{1, 1, ceil_div(image.volume(), channels), channels});
  if (std::optional<ShardSpec>& shard = output.memory.shard) {
    shard->height = ceil_div(shard->height, patch);
    shard->width *= patch;
  }
  return output;
}

TensorSpec launch_fold(Expansion& expansion, TensorSpec image, const Window& window) {
  for (const WindowAxis& axis : {window.height, window.width}) {
    if (axis.stride > axis.kernel || axis.padded_input() % axis.stride != 0)
      throw Error("to fold, the stride must divide the padded image and be no more than the kernel");
  }
  // Tiles are folded directly if their pixels can be copied by the NoC.
  const bool is_aligned = image.dim(-1) % kChannelAlignment == 0 && window.width.padded_input() % kTileSide == 0;
  if (image.sharded() || !is_aligned) image = expansion.to_layout(image, Layout::RowMajor);
  if (image.sharded() && image.memory.layout != MemoryLayout::HeightSharded)
    image = expansion.to_memory(image, {BufferType::L1});
  image = padded_image(expansion, unflatten_image(expansion, image, window), window);
  const int64_t band = window.height.stride * image.dim(-2);
  if (image.in_l1_shards() && image.memory.shard->height % band != 0) {
    const int64_t cores = largest_divisor(image.rows() / band, expansion.board().grid.cores());
    const WindowCores even = WindowCores::make(MemoryLayout::HeightSharded, cores, 1, expansion.board());
    image = expansion.to_memory(image, even.shard(image, band, image.memory.shard->width).memory);
  }
  const Fold params{window.height.stride, window.width.stride};
  return expansion.launch(params, {image}, folded(params, image));
}

Refusal refusal(const Fold& params, const Call& call) {
  const TensorSpec& image = call.inputs[0];
  const bool divides = image.dim(-3) % params.stride_h == 0 && image.dim(-2) % params.stride_w == 0;
  return image.shape.size() == 4 && divides ? nullptr : "the input must be [N, H, W, C], in whole patches";
}

Window patches_of(const Fold& params, const TensorSpec& image) {
  return {image.dim(-4),
          {image.dim(-3), params.stride_h, params.stride_h},
          {image.dim(-2), params.stride_w, params.stride_w}};
}

void expand(const Fold& params, Expansion& expansion) {
  expansion.deliver(launch_fold(expansion, expansion.input(), patches_of(params, expansion.input())));
}

Description describe(const Fold& params, const DeviceOp& /*op*/) {
  return {"Fold",
          fmt::format("{}x{}", params.stride_h, params.stride_w),
          CheckedOn::Neither,
          {"writer_dfb2s_row_major", "writer_cb2s_row_major", "reader_dram2dfb_for_rm_input",
           "reader_dram2cb_for_rm_input", "writer_dfb2dram_for_rm_input", "writer_cb2dram_for_rm_input",
           "reader_dram2dfb_tiled", "writer_dfb2dram_for_tiled_input", "untilize", "pack_untilize"}};
}

std::string approximation(const Fold& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) { return {}; }

}  // namespace tensim::kernels
