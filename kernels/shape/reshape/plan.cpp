// Which reshapes are views, and what the others launch.

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/shape/reshape/op.h"

namespace tensim::kernels {
namespace {

bool keeps_pages(const TensorSpec& from, const TensorSpec& to) {
  return from.tiled() ? has_same_tiles(from.shape, to.shape) : from.dim(-1) == to.dim(-1);
}

}  // namespace

void expect_same_volume(ShapeRef from, ShapeRef to) {
  if (volume(from) != volume(to))
    throw Error("cannot make {} from {}: the numbers of elements differ", to_string(to), to_string(from));
}

Refusal refusal(const Reshape& /*params*/, const Call& /*call*/) { return nullptr; }

// A view moves nothing.
std::optional<std::string> integer_refusal(const Reshape& /*params*/, const Call& call) {
  const TensorSpec& from = call.input(Reshape::Input);
  return unless_taken(call,
                      is_among(from.dtype, {DataType::Int32, DataType::UInt32}) || keeps_pages(from, call.outputs[0]));
}

void expand(const Reshape& params, Expansion& expansion) {
  const TensorSpec& output = expansion.output();
  expect_same_volume(expansion.input().shape, output.shape);
  const TensorSpec input = expansion.to_layout(expansion.input(), output.layout);
  if (input.memory != output.memory || !keeps_pages(input, output)) expansion.launch(params, {input}, output);
}

Description describe(const Reshape& /*params*/, const DeviceOp& op) {
  if (op.inputs[0].tiled()) return {"Reshape", "", CheckedOn::Both};
  return {"Reshape", "rows", CheckedOn::Blackhole};
}

std::string approximation(const Reshape& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) { return {}; }

}  // namespace tensim::kernels
