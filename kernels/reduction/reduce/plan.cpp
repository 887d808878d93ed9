// The shape that a reduction leaves, what it refuses, and its names.

#include <algorithm>

#include "kernels/core/description.h"
#include "kernels/core/rules.h"
#include "kernels/reduction/reduce/parts.h"

namespace tensim::kernels {

std::vector<int> reduced_dims(ShapeRef input, std::optional<ShapeRef> dims) {
  const int64_t rank = std::ssize(input);
  std::vector<int> named;
  for (int dim = 0; dim < rank; ++dim) {
    if (!dims || std::ranges::count(*dims, dim) + std::ranges::count(*dims, dim - rank) > 0) named.push_back(dim);
  }
  if (dims && named.size() != dims->size()) throw Error("must name different dimensions of {}", to_string(input));
  return named;
}

Shape reduced_shape(ShapeRef input, std::optional<ShapeRef> dims, bool keep_dim) {
  const std::vector<int> named = reduced_dims(input, dims);
  Shape shape;
  for (int dim = 0; dim < std::ssize(input); ++dim) {
    const bool is_named = std::ranges::binary_search(named, dim);
    if (keep_dim || !is_named) shape.push_back(is_named ? 1 : input[dim]);
  }
  return shape;
}

Refusal refusal(const Reduce& /*params*/, const Call& call) {
  const TensorSpec& input = call.input(Reduce::Input);
  return input.in_l1_shards() && !is_whole_tiles(input) && input.batches() > 1
             ? "the padding of sharded tiles can be filled in only one matrix"
             : nullptr;
}

std::optional<std::string> integer_refusal(const Reduce& params, const Call& call) {
  return unless_taken(call, is_among(call.input(Reduce::Input).dtype, {DataType::Int32, DataType::UInt32}) &&
                                !is_among(params.function, {ReduceFunction::Mean, ReduceFunction::Product}));
}

std::optional<sim::ReduceAxis> axis_within_tiles(const Reduce& params, const TensorSpec& input) {
  if (params.dims.empty() || params.function == ReduceFunction::Product) return std::nullopt;
  const int64_t from_end = std::ssize(input.shape) - std::ranges::max(params.dims);
  if (from_end > 2) return std::nullopt;
  return from_end == 2 ? sim::ReduceAxis::Height : sim::ReduceAxis::Width;
}

int64_t height_slices(const Reduce& params, const DeviceOp& op) {
  const bool along_height = axis_within_tiles(params, op.inputs[0]) == sim::ReduceAxis::Height;
  return along_height && !op.outputs[0].tiled() ? op.outputs[0].dim(-2) : 1;
}

Description describe(const Reduce& params, const DeviceOp& op) {
  static constexpr std::array kNames = {"sum", "mean", "max", "min", "product"};
  const std::string function = kNames.at(static_cast<size_t>(params.function));
  const TensorSpec& input = op.inputs[0];
  if (params.dispersion != Dispersion::None)
    return {"WelfordReduce", params.dispersion == Dispersion::Variance ? "var" : "std"};
  if (params.function == ReduceFunction::Product) {
    return {params.dims.size() == input.shape.size() ? "ProdAll" : "ProdNc",
            function,
            CheckedOn::Neither,
            {"prod_all", "prod_nc", "reader_prod_nc", "reader_unary_interleaved_start_id",
             "reader_unary_interleaved_start_id_metal2", "writer_unary_interleaved_start_id",
             "writer_unary_interleaved_start_id_metal2"}};
  }
  if (!axis_within_tiles(params, input))
    return {"FastReduceNC", function, CheckedOn::Blackhole, {"reader_reduce_nc", "reduce_nc", "writer_reduce_nc"}};
  if (!input.tiled()) {
    return {"Reduce",
            function + " of rows",
            CheckedOn::Neither,
            {"reader_unary_reduce_rm", "reduce_rm", "writer_reduce_rm_scalar"}};
  }
  return {"Reduce",
          function,
          params.on_sfpu || input.sharded() ? CheckedOn::Neither : CheckedOn::Blackhole,
          {"reader_unary_reduce_universal_start_id", "reader_unary_reduce_interleaved_start_id",
           "reader_unary_reduce_input_rows_partitioned_sharded",
           "reader_unary_transpose_wh_universal_input_cols_partitioned",
           "reader_unary_transpose_wh_interleaved_input_cols_partitioned",
           "reader_unary_transpose_wh_interleaved_input_cols_partitioned_sharded", "reduce", "reduce_h", "reduce_w",
           "reduce_hw", "reduce_h_neg", "reduce_w_neg", "reduce_hw_neg", "writer_unary_interleaved_start_id",
           "writer_unary_interleaved_start_id_metal2", "writer_unary_sharded", "writer_unary_sharded_metal2",
           "writer_reduce_rm_scalar"}};
}

std::string approximation(const Reduce& params, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return params.dispersion == Dispersion::None ? "" : "timed as a sum on the SFPU";
}

}  // namespace tensim::kernels
