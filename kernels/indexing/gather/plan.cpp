// The shapes and formats that a gather takes, and what it launches.

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/indexing/gather/op.h"
#include "kernels/indexing/indexed_elements.h"

namespace tensim::kernels {

Shape gathered_shape(ShapeRef input, ShapeRef indices, int64_t dim) {
  expect_indices_along(input, indices, dim);
  return copy_of(indices);
}

Refusal refusal(const Gather& /*params*/, const Call& call) {
  if (call.input(Gather::Input).shape.size() < 2) return "it needs two dimensions or more";
  const bool is_taken = is_among(call.input(Gather::Indices).dtype, {DataType::UInt32, DataType::UInt16});
  return is_taken ? nullptr : "the indices must be uint32 or uint16";
}

void expand(const Gather& params, Expansion& expansion) {
  expansion.fill_pad(expansion.input());
  expand_along_last(params, expansion, Layout::Tile);
}

Description describe(const Gather& /*params*/, const DeviceOp& /*op*/) { return {"Gather"}; }

std::string approximation(const Gather& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) { return {}; }

}  // namespace tensim::kernels
