// The shape of a padded tensor, and which paddings must go through rows.

#include <algorithm>

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/shape/cast.h"
#include "kernels/shape/pad/op.h"
#include "kernels/shape/result_shards.h"

namespace tensim::kernels {

Pad Pad::of(ShapeRef padding, double value) {
  Pad pad{.value = value};
  for (size_t place = 0; place < padding.size(); place += 2) pad.before.push_back(padding[place]);
  return pad;
}

bool Pad::pads_in_front() const {
  return std::ranges::any_of(before, [](int64_t size) { return size > 0; });
}

bool Pad::pads_only_after_tiles() const {
  const Shape sizes = with_rank(before, 2, 0);
  return sizes.back() == 0 && sizes[sizes.size() - 2] == 0;
}

Shape shape_with_padding(ShapeRef shape, ShapeRef padding) {
  const auto is_size = [](int64_t size) { return size >= 0 && size <= kLongestDimension; };
  if (padding.size() != 2 * shape.size() || !std::ranges::all_of(padding, is_size))
    throw Error("needs two paddings for each dimension, none of them negative");
  Shape padded = copy_of(shape);
  for (size_t place = 0; place < padding.size(); ++place) padded[place / 2] += padding[place];
  return padded;
}

Refusal refusal(const Pad& params, const Call& call) {
  return params.pads_in_front() && call.input(Pad::Input).tiled() ? "a tiled tensor cannot be padded in front"
                                                                  : nullptr;
}

std::optional<std::string> integer_refusal(const Pad& /*params*/, const Call& call) {
  return unless_taken(call, call.input(Pad::Input).dtype != DataType::UInt8);
}

// Tiles that only gain elements within their padding are filled, and that is all. Height shards of rows are widened
// before they are lengthened.
void expand(const Pad& params, Expansion& expansion) {
  TensorSpec input = expansion.input();
  const TensorSpec& output = expansion.output();
  if (input.shape == output.shape) {
    expansion.deliver(input);
  } else if (input.tiled() && output.tiled() && params.pads_only_after_tiles()) {
    expansion.fill_pad(input);
    if (input.padded_shape() == output.padded_shape()) {
      if (input.sharded() != output.sharded()) expansion.to_memory(input, output.memory);
      return;
    }
    input = cast_to(expansion, input, input.dtype == DataType::Bfp8 ? DataType::BFloat16 : input.dtype);
    cast_to(expansion, expansion.launch(params, {input}, with_dtype(output, input.dtype)), output.dtype);
  } else if (!input.tiled() && !output.tiled() && input.memory.layout == MemoryLayout::HeightSharded &&
             output.sharded() && input.dim(-1) != output.dim(-1) && input.rows() != output.rows()) {
    TensorSpec wide = with_shape(input, input.shape);
    wide.shape.back() = output.dim(-1);
    wide.memory = shards_on_same_cores(input.memory, wide);
    Pad down = params;
    const Pad across{{std::exchange(down.before.back(), 0)}, params.value};
    expansion.launch(down, {expansion.launch(across, {input}, wide)}, output);
  } else {
    expansion.launch_in(Layout::RowMajor, params);
  }
}

Description describe(const Pad& /*params*/, const DeviceOp& op) {
  if (op.inputs[0].tiled()) return {.name = "Pad", .kernels = {"reader_pad_tiled", "writer_pad_tiled"}};
  return {.name = "Pad",
          .detail = "rows",
          .kernels = {"reader_pad_dims_rm_interleaved_v2", "writer_pad_dims_rm_interleaved_v2",
                      "reader_pad_dims_rm_sharded", "writer_pad_dims_rm_sharded",
                      "reader_pad_dims_rm_sharded_stickwise", "writer_pad_dims_rm_sharded_stickwise"}};
}

std::string approximation(const Pad& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) { return {}; }

}  // namespace tensim::kernels
