// The shape of a padded tensor, and which paddings must go through rows.

#include <algorithm>

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/shape/pad/op.h"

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

void expand(const Pad& params, Expansion& expansion) {
  expansion.fill_pad(expansion.input());
  if (expansion.input().tiled() && expansion.output().tiled() && params.pads_only_after_tiles()) {
    expansion.launch(params);
  } else {
    expansion.launch_in(Layout::RowMajor, params);
  }
}

Description describe(const Pad& /*params*/, const DeviceOp& op) { return {"Pad", op.inputs[0].tiled() ? "" : "rows"}; }

std::string approximation(const Pad& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) { return {}; }

}  // namespace tensim::kernels
