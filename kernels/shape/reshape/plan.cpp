// Which reshapes are views, and what the others launch.

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/shape/cast.h"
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

// The kernels take rows, and block formats, only when they are interleaved. The latter go as bfloat16, whose padding
// is cleared, as it would spoil the shared exponents.
void expand(const Reshape& params, Expansion& expansion) {
  const TensorSpec& output = expansion.output();
  expect_same_volume(expansion.input().shape, output.shape);
  TensorSpec input = expansion.to_layout(expansion.input(), output.layout);
  if (input.shape == output.shape) {
    expansion.to_memory(input, output.memory);
    return;
  }
  if (keeps_pages(input, output) && input.sharded() == output.sharded() && input.in_dram() == output.in_dram()) return;
  const bool casts = is_block_float(input.dtype);
  if (input.tiled() && !casts) {
    expansion.launch(params, {input}, output);
    return;
  }
  if (!input.tiled() || output.sharded()) input = expansion.to_memory(input, {input.memory.buffer});
  TensorSpec result = with_memory(output, {output.memory.buffer});
  if (casts) {
    const TensorSpec wide = cast_to(expansion, input, DataType::BFloat16);
    result = expansion.fill_pad(expansion.launch(params, {wide}, with_dtype(result, wide.dtype)));
    result = cast_to(expansion, result, output.dtype);
  } else {
    expansion.launch(params, {input}, result);
  }
  expansion.to_memory(result, output.memory);
}

Description describe(const Reshape& /*params*/, const DeviceOp& op) {
  if (op.inputs[0].tiled()) return {"Reshape", "", CheckedOn::Both, {"reader_reshape_tiled", "writer_reshape_tiled"}};
  return {"Reshape", "rows", CheckedOn::Blackhole, {"rm_reshape_interleaved"}};
}

std::string approximation(const Reshape& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) { return {}; }

}  // namespace tensim::kernels
