// The shape of a concatenation, and which ones must go through rows.

#include <algorithm>

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/shape/concat/op.h"

namespace tensim::kernels {

int Concat::dim_from_end(const TensorSpec& output) const {
  check_dim(output, dim);
  return dim - static_cast<int>(std::max<size_t>(output.shape.size(), 1));
}

Shape concatenated_shape(const std::vector<ShapeRef>& parts, int64_t dim) {
  if (parts.empty()) throw Error("needs at least one input");
  Shape shape = copy_of(parts[0]);
  const int along = axis_of(shape, dim);
  int64_t total = 0;
  for (const ShapeRef part : parts) {
    expect_rank("an input", part, std::ssize(shape));
    shape[along] = part[along];
    expect_shape("an input", part, shape);
    total += part[along];
  }
  shape[along] = total;
  return shape;
}

Refusal refusal(const Concat& /*params*/, const Call& /*call*/) { return nullptr; }

// Off a tile's edge it goes through rows, and uint8 cannot be padded to tiles again.
std::optional<std::string> integer_refusal(const Concat& params, const Call& call) {
  const TensorSpec& first = call.inputs[0];
  return unless_taken(call, first.dtype != DataType::UInt8 || params.dim + 2 < std::ssize(first.shape) ||
                                std::ranges::all_of(call.inputs, is_whole_tiles));
}

void expand(const Concat& params, Expansion& expansion) {
  const int dim = params.dim_from_end(expansion.output());
  const auto in_whole_tiles = [&](const TensorSpec& part) {
    return part.tiled() && (dim < -2 || part.dim(dim) % kTileSide == 0);
  };
  if (expansion.call().inputs.size() == 1) {
    expansion.deliver(expansion.input());
  } else if (std::ranges::all_of(expansion.call().inputs, in_whole_tiles) && expansion.output().tiled()) {
    expansion.launch(params);
  } else {
    expansion.launch_in(Layout::RowMajor, params);
  }
}

Description describe(const Concat& /*params*/, const DeviceOp& op) {
  if (!op.outputs[0].tiled()) return {"Concat", "rows"};
  return {"Concat", "", op.outputs[0].sharded() ? CheckedOn::Blackhole : CheckedOn::Both};
}

std::string approximation(const Concat& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) { return {}; }

}  // namespace tensim::kernels
