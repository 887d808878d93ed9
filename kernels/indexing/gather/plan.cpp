// The shapes and formats that a gather takes, and what it launches.

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/indexing/gather/op.h"
#include "kernels/indexing/indexed_elements.h"
#include "kernels/shape/slice/op.h"

namespace tensim::kernels {
namespace {

bool has_codegen_kernels(const Gather& params, const Call& call) {
  constexpr int64_t kReachOfUInt16 = 65536;
  const TensorSpec& input = call.input(Gather::Input);
  const TensorSpec& indices = call.input(Gather::Indices);
  return input.tiled() && input.dtype == DataType::BFloat16 && !input.sharded() && !indices.sharded() &&
         !call.outputs[0].sharded() && (indices.dtype != DataType::UInt16 || input.dim(params.dim) <= kReachOfUInt16);
}

// The input is sliced to the rows that the indices have. Their padding counts, so the slice may be the longer.
TensorSpec rows_for(Expansion& expansion, const TensorSpec& input, const TensorSpec& indices) {
  const size_t rank = input.shape.size();
  if (rank < 2) return input;
  Shape wanted = indices.shape;
  wanted[rank - 2] = indices.padded_height();
  wanted.back() = input.dim(-1);
  if (wanted == input.shape) return input;
  Shape with_padding = input.shape;
  with_padding[rank - 2] = input.padded_height();
  TensorSpec sliced = with_shape(input, wanted);
  if (sliced.sharded()) sliced.memory = {BufferType::L1};
  return expansion.launch(Slice{Shape(rank, 0), Shape(rank, 1)}, {with_shape(input, with_padding)}, sliced);
}

}  // namespace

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
  const Layout layout = expansion.input().layout;
  const TensorSpec given = expansion.to_layout(expansion.input(Gather::Indices), layout);
  const TensorSpec indices = expansion.fill_pad(swap_with_last(expansion, given, params.dim));
  const TensorSpec input =
      expansion.fill_pad(rows_for(expansion, swap_with_last(expansion, expansion.input(), params.dim), indices));
  const TensorSpec result =
      expansion.launch(Gather{last_dim(input), has_codegen_kernels(params, expansion.call())}, {input, indices},
                       swapped_with_last(with_layout(expansion.output(), layout), params.dim));
  expansion.deliver(swap_with_last(expansion, result, params.dim));
}

Description describe(const Gather& params, const DeviceOp& /*op*/) {
  if (params.codegen) {
    return {"GatherCodegen",
            "",
            CheckedOn::Neither,
            {"gather_reader", "gather_writer", "gather_reader_tiled", "gather_writer_tiled", "gather_reader_streaming",
             "gather_writer_streaming"}};
  }
  return {"Gather",
          "",
          CheckedOn::Neither,
          {"gather_reader_single_row_single_core", "gather_writer_single_row_single_core",
           "gather_reader_single_row_multi_core", "gather_writer_single_row_multi_core",
           "gather_reader_rm_single_row_single_core", "gather_writer_rm_single_row_single_core",
           "gather_reader_rm_single_row_multi_core", "gather_writer_rm_single_row_multi_core"}};
}

std::string approximation(const Gather& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) { return {}; }

}  // namespace tensim::kernels
