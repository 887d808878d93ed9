#include "kernels/eltwise/broadcasting.h"

#include <algorithm>

namespace tensim::kernels {

TensorSpec broadcast_result(const std::vector<TensorRef>& operands, std::optional<DataType> dtype,
                            std::optional<MemoryConfig> memory) {
  const Shape shape = joint_shape(shapes_of(operands));
  const auto sharded = std::ranges::find_if(operands, [&](const TensorRef& operand) {
    return operand && operand->spec.sharded() && operand->spec.shape == shape;
  });
  return like(sharded != operands.end() ? *sharded : operands[0],
              {.shape = shape, .dtype = dtype.value_or(operands[0]->spec.dtype), .memory = std::move(memory)});
}

void for_each_broadcast(const Values& result, std::initializer_list<const Values*> operands,
                        const std::function<void(const Run&)>& visit) {
  std::vector<Shape> strides = {strides_of(result.shape())};
  for (const Values* operand : operands) strides.push_back(broadcast_strides(operand->shape(), result.rank()));
  for_each_run(result.shape(), strides, visit);
}

}  // namespace tensim::kernels
