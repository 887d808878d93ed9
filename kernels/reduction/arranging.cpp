#include "kernels/reduction/arranging.h"

#include <numeric>

#include "kernels/core/shards.h"
#include "kernels/eltwise/unary/op.h"
#include "kernels/shape/permute/op.h"
#include "kernels/shape/slice/op.h"

namespace tensim::kernels {
namespace {

void expect_shards_fit(const TensorSpec& tensor) {
  if (!tensor.sharded()) return;
  const ShardGrid grid(tensor);
  const ShardSpec& shard = *tensor.memory.shard;
  if ((tensor.memory.layout == MemoryLayout::HeightSharded && shard.width != tensor.padded_width()) ||
      (tensor.memory.layout == MemoryLayout::WidthSharded && shard.height != tensor.rows())) {
    throw Error("it transposes its input to {}, which shards of {}x{} do not fit. Give it an interleaved memory_config",
                to_string(tensor.shape), shard.height, shard.width);
  }
}

TensorSpec as_bfloat16(TensorSpec tensor) {
  tensor.dtype = DataType::BFloat16;
  return tensor;
}

}  // namespace

TensorSpec as_four_dims(const TensorSpec& tensor) { return with_shape(tensor, with_rank(tensor.shape, 4)); }

TensorSpec move_dims(Expansion& expansion, const TensorSpec& tensor, const std::vector<int>& order,
                     const MemoryConfig& memory) {
  const Shape shape = permuted_shape(tensor.shape, Shape(order.begin(), order.end()));
  const TensorSpec moved = with_memory(with_shape(tensor, shape), memory);
  expect_shards_fit(moved);
  const auto rank = static_cast<int>(order.size());
  const bool must_move =
      (order[rank - 1] != rank - 1 || order[rank - 2] != rank - 2) && (tensor.tiled() || shape != tensor.shape);
  if (!must_move || !device_ops({Permute{order}, {tensor}, {moved}}, expansion.board()).empty())
    return expansion.invoke(Permute{order}, {tensor}, moved);
  if (!is_block_float(tensor.dtype)) return expansion.launch(Permute{order}, {tensor}, moved);
  const Unary cast{{{UnaryFunction::Typecast}}};
  expansion.launch(Permute{order}, {expansion.invoke(cast, {tensor}, as_bfloat16(tensor))}, as_bfloat16(moved));
  return expansion.invoke(cast, {as_bfloat16(moved)}, moved);
}

TensorSpec exchange_dims(Expansion& expansion, const TensorSpec& tensor, int first, int second,
                         const MemoryConfig& memory) {
  if (first == second) return tensor;
  std::vector<int> order(tensor.shape.size());
  std::iota(order.begin(), order.end(), 0);
  std::swap(order.at(first), order.at(second));
  return move_dims(expansion, tensor, order, memory);
}

TensorSpec cut_to(Expansion& expansion, const TensorSpec& tensor, const Shape& shape) {
  if (tensor.shape == shape) return tensor;
  return expansion.launch(Slice{Shape(shape.size(), 0), Shape(shape.size(), 1)}, {tensor}, with_shape(tensor, shape));
}

}  // namespace tensim::kernels
