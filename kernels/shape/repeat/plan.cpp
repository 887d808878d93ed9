// A repeat launches one device op for each dimension that grows.

#include <algorithm>

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/shape/repeat/op.h"

namespace tensim::kernels {

void expect_multiples(ShapeRef from, ShapeRef to) {
  const Shape part = with_rank(copy_of(from), to.size());
  if (!std::ranges::equal(part, to, [](int64_t once, int64_t all) { return all % once == 0; }))
    throw Error("cannot repeat {} to make {}", to_string(part), to_string(to));
}

Refusal refusal(const Repeat& /*params*/, const Call& /*call*/) { return nullptr; }

// Off a tile's edge it goes through rows, and uint8 cannot be padded to tiles again.
std::optional<std::string> integer_refusal(const Repeat& /*params*/, const Call& call) {
  return unless_taken(call, call.input(Repeat::Input).dtype != DataType::UInt8 || is_whole_tiles(call.outputs[0]));
}

// TTNN repeats tiles only if none is padded.
void expand(const Repeat& params, Expansion& expansion) {
  const TensorSpec& output = expansion.output();
  expect_multiples(expansion.input().shape, output.shape);
  TensorSpec current = with_shape(expansion.input(), with_rank(expansion.input().shape, output.shape.size()));
  if (current.volume() != output.volume() && current.padded_volume() != current.volume()) {
    current = expansion.to_layout(current, Layout::RowMajor);
  }
  for (size_t dim = output.shape.size(); dim-- > 0;) {
    if (current.shape[dim] == output.shape[dim]) continue;
    Shape shape = current.shape;
    shape[dim] = output.shape[dim];
    current = expansion.launch(params, {current}, expansion.beside_output(with_shape(current, shape)));
  }
  expansion.deliver(current);
}

Description describe(const Repeat& /*params*/, const DeviceOp& op) {
  return {"Repeat", op.inputs[0].tiled() ? "" : "rows"};
}

std::string approximation(const Repeat& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) { return {}; }

}  // namespace tensim::kernels
