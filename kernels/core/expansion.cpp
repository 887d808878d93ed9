#include "kernels/core/expansion.h"

#include <algorithm>
#include <numeric>

#include "kernels/eltwise/unary/op.h"
#include "kernels/layout/tilize/op.h"
#include "kernels/layout/untilize/op.h"
#include "kernels/memory/to_memory/op.h"
#include "kernels/shape/fill_pad/op.h"
#include "kernels/shape/permute/op.h"
#include "kernels/shape/reshape/op.h"

namespace tensim::kernels {
namespace {

Params<CallType> conversion_to(Layout layout) {
  return layout == Layout::Tile ? Params<CallType>(Tilize()) : Untilize();
}

}  // namespace

TensorSpec Expansion::launch(Params<DeviceOpType> params, std::vector<TensorSpec> inputs, TensorSpec output) {
  launch({std::move(params), std::move(inputs), {output}, call_.compute});
  return output;
}

void Expansion::invoke(const Call& call) {
  std::ranges::move(device_ops(call, board_), std::back_inserter(launches_.ops));
}

TensorSpec Expansion::invoke(Params<CallType> params, std::vector<TensorSpec> inputs, TensorSpec output) {
  invoke({std::move(params), std::move(inputs), {output}, call_.compute});
  return output;
}

void Expansion::continue_as(const Call& viewed) {
  Launches launches = launches_of(viewed, board_);
  std::ranges::move(launches.ops, std::back_inserter(launches_.ops));
  approximate(launches.approximation);
}

TensorSpec Expansion::fill_pad(const TensorSpec& tensor) {
  if (!tensor.tiled() || (tensor.dim(-1) % kTileSide == 0 && tensor.dim(-2) % kTileSide == 0)) return tensor;
  const Unary cast{{{UnaryFunction::Typecast}}};
  TensorSpec filled = tensor;
  if (is_block_float(tensor.dtype)) filled.dtype = DataType::BFloat16;
  if (filled != tensor) invoke(cast, {tensor}, filled);
  launch(FillPad(), {filled}, filled);
  return filled == tensor ? tensor : invoke(cast, {filled}, tensor);
}

TensorSpec Expansion::to_layout(const TensorSpec& tensor, Layout layout) {
  return tensor.layout == layout ? tensor : invoke(conversion_to(layout), {tensor}, with_layout(tensor, layout));
}

TensorSpec Expansion::to_memory(const TensorSpec& tensor, const MemoryConfig& memory) {
  return tensor.memory == memory ? tensor : invoke(ToMemory(), {tensor}, with_memory(tensor, memory));
}

TensorSpec Expansion::reshape(const TensorSpec& tensor, Shape shape) {
  return invoke(Reshape(), {tensor}, with_shape(tensor, std::move(shape)));
}

TensorSpec Expansion::swap_dims(const TensorSpec& tensor, int first, int second) {
  std::vector<int> order(tensor.shape.size());
  std::iota(order.begin(), order.end(), 0);
  std::swap(order.at(first), order.at(second));
  Shape shape = tensor.shape;
  std::swap(shape[first], shape[second]);
  return invoke(Permute{order}, {tensor}, with_shape(tensor, shape));
}

TensorSpec Expansion::beside_output(const TensorSpec& tensor) const {
  return output().sharded() ? tensor : with_memory(tensor, output().memory);
}

void Expansion::deliver(const TensorSpec& result) {
  const TensorSpec& wanted = output();
  const TensorSpec shaped = reshape(to_memory(result, wanted.memory), wanted.shape);
  if (shaped.layout != wanted.layout) invoke(conversion_to(wanted.layout), {shaped}, wanted);
}

void Expansion::launch_in(Layout layout, Params<DeviceOpType> params) {
  DeviceOp op(call_, std::move(params));
  for (TensorSpec& input : op.inputs) input = to_layout(input, layout);
  op.outputs = {with_layout(output(), layout)};
  launch(op);
  deliver(op.outputs[0]);
}

TensorSpec with_shape(TensorSpec tensor, Shape shape) {
  tensor.shape = std::move(shape);
  tensor.padded_to.clear();
  return tensor;
}

TensorSpec with_layout(TensorSpec tensor, Layout layout) {
  tensor.layout = layout;
  tensor.padded_to.clear();
  if (layout == Layout::RowMajor && is_block_float(tensor.dtype)) tensor.dtype = DataType::BFloat16;
  return tensor;
}

TensorSpec with_memory(TensorSpec tensor, MemoryConfig memory) {
  tensor.memory = std::move(memory);
  return tensor;
}

void check_dim(const TensorSpec& tensor, int dim) {
  if (dim < 0 || dim >= std::max<int64_t>(std::ssize(tensor.shape), 1)) {
    throw Error("the tensor {} has no dimension {}", to_string(tensor.shape), dim);
  }
}

}  // namespace tensim::kernels
