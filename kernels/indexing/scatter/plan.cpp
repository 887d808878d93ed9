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

Refusal refusal(const Scatter& /*params*/, const Call& call) {
  const TensorSpec& input = call.input(Scatter::Input);
  return input.dtype == DataType::Float32 && input.tiled() ? "float32 must be row-major" : nullptr;
}

void expand(const Scatter& params, Expansion& expansion) {
  if (params.combine) expansion.approximate("a scatter that reduces is timed as one that overwrites");
  expand_along_last(params, expansion, Layout::RowMajor);
}

Description describe(const Scatter& /*params*/, const DeviceOp& /*op*/) { return {"Scatter"}; }

std::string approximation(const Scatter& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) { return {}; }

}  // namespace tensim::kernels
