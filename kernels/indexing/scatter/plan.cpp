// The shapes and formats that a scatter takes, and what it launches.

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/indexing/indexed_elements.h"
#include "kernels/indexing/scatter/op.h"

namespace tensim::kernels {

Shape scattered_shape(const std::vector<ShapeRef>& operands, int64_t dim) {
  const ShapeRef input = operands[0];
  const ShapeRef indices = operands[1];
  expect_indices_along(input, indices, dim);
  expect_shape("a source", operands[2], copy_of(indices));
  return copy_of(input);
}

Refusal refusal(const Scatter& params, const Call& call) {
  constexpr int64_t kLongestTiledWords = 256;
  for (const TensorSpec& operand : call.inputs) {
    if (!operand.tiled()) continue;
    if (operand.dtype == DataType::Float32) return "float32 must be row-major";
    if (is_among(operand.dtype, {DataType::Int32, DataType::UInt32}) && operand.dim(params.dim) > kLongestTiledWords)
      return "32-bit integers must be row-major if they are longer than 256 along dim";
  }
  return nullptr;
}

void expand(const Scatter& params, Expansion& expansion) {
  std::vector<TensorSpec> operands;
  for (const TensorSpec& operand : expansion.call().inputs)
    operands.push_back(swap_with_last(expansion, expansion.to_layout(operand, Layout::RowMajor), params.dim));
  const TensorSpec result =
      expansion.launch(Scatter{last_dim(operands[0]), params.combine}, operands,
                       swapped_with_last(with_layout(expansion.output(), Layout::RowMajor), params.dim));
  expansion.deliver(swap_with_last(expansion, result, params.dim));
}

Description describe(const Scatter& /*params*/, const DeviceOp& /*op*/) {
  return {"Scatter",
          "",
          CheckedOn::Blackhole,
          {"reader_scatter", "writer_scatter", "reader_bf16_reduction_scatter", "writer_bf16_reduction_scatter"}};
}

std::string approximation(const Scatter& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) { return {}; }

}  // namespace tensim::kernels
