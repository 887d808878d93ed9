#include "kernels/common/expansion.h"

#include <numeric>

#include "base/error.h"
#include "kernels/ops.h"

namespace tensim::kernels {

const TensorSpec& Expansion::input(size_t index) const {
  if (index >= call_.inputs.size()) throw Error("needs {} inputs, and has {}", index + 1, call_.inputs.size());
  return call_.inputs[index];
}

const TensorSpec& Expansion::output() const { return call_.outputs.at(0); }

TensorSpec Expansion::launch(OpParams params, std::vector<TensorSpec> inputs, TensorSpec output) {
  ops_.push_back({std::move(params), std::move(inputs), {output}, call_.compute});
  return output;
}

TensorSpec Expansion::invoke(OpParams params, std::vector<TensorSpec> inputs, TensorSpec output) {
  for (OpSpec& op : device_ops({std::move(params), std::move(inputs), {output}, call_.compute}, board_)) {
    ops_.push_back(std::move(op));
  }
  return output;
}

TensorSpec Expansion::to_layout(const TensorSpec& tensor, Layout layout) {
  if (tensor.layout == layout) return tensor;
  return launch(layout == Layout::Tile ? OpParams(Tilize()) : Untilize(), {tensor}, with_layout(tensor, layout));
}

TensorSpec Expansion::to_memory(const TensorSpec& tensor, const MemoryConfig& memory) {
  return tensor.memory == memory ? tensor : launch(ToMemory(), {tensor}, with_memory(tensor, memory));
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
  if (shaped.layout != wanted.layout) launch(wanted.tiled() ? OpParams(Tilize()) : Untilize(), {shaped}, wanted);
}

void Expansion::launch_row_major(OpParams params) {
  std::vector<TensorSpec> inputs;
  inputs.reserve(call_.inputs.size());
  for (const TensorSpec& tensor : call_.inputs) inputs.push_back(to_layout(tensor, Layout::RowMajor));
  deliver(launch(std::move(params), std::move(inputs), with_layout(output(), Layout::RowMajor)));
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
