// The results of a top-k or a sort, and what it launches.

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/reduction/top_k/op.h"

namespace tensim::kernels {

Shape top_k_shape(ShapeRef input, int64_t dim, std::optional<int64_t> k) {
  Shape shape = copy_of(input);
  int64_t& size = shape[axis_of(input, dim)];
  if (k && (*k < 1 || *k > size)) throw Error("cannot take {} of {} elements", *k, size);
  size = k.value_or(size);
  return shape;
}

DataType sort_index_type(const TensorSpec& input, int dim) {
  const bool is_wide = input.dtype == DataType::Float32 || round_up(input.dim(dim), kTileSide) > UINT16_MAX;
  return is_wide ? DataType::UInt32 : DataType::UInt16;
}

Refusal refusal(const TopK& /*params*/, const Call& /*call*/) { return nullptr; }

// ttnn.sort takes uint16, and ttnn.topk does not.
std::optional<std::string> integer_refusal(const TopK& params, const Call& call) {
  const TensorSpec& input = call.input(TopK::Input);
  return unless_taken(call, input.dtype == DataType::UInt16 && params.k == input.dim(params.dim));
}

void expand(const TopK& params, Expansion& expansion) {
  check_dim(expansion.input(), params.dim);
  expansion.fill_pad(expansion.input());
  const int last = std::max(static_cast<int>(expansion.input().shape.size()) - 1, 0);
  const bool swaps = params.dim != last;
  DeviceOp op{TopK{last, params.k, params.largest},
              {expansion.to_layout(expansion.input(), Layout::Tile)},
              {},
              expansion.call().compute};
  if (swaps) op.inputs[0] = expansion.swap_dims(op.inputs[0], params.dim, last);
  for (TensorSpec output : expansion.call().outputs) {
    if (swaps) std::swap(output.shape.at(params.dim), output.shape.at(last));
    op.outputs.push_back(with_layout(output, Layout::Tile));
  }
  expansion.launch(op);
  if (!swaps) return;
  for (const TensorSpec& output : op.outputs) expansion.swap_dims(output, params.dim, last);
}

Description describe(const TopK& params, const DeviceOp& op) {
  return {params.k == op.inputs[0].dim(params.dim) ? "Sort" : "TopK"};
}

std::string approximation(const TopK& /*params*/, const DeviceOp& op, const sim::Board& board) {
  Bytes kept;
  for (const TensorSpec& output : op.outputs) kept += tile_size(output.dtype) * output.width_tiles();
  return kept > board.l1_free() ? "rows too long for L1 are sorted as if they fitted" : "";
}

}  // namespace tensim::kernels
