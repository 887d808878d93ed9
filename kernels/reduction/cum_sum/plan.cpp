// What a cumulative sum or product launches.

#include "kernels/core/description.h"
#include "kernels/core/rules.h"
#include "kernels/reduction/arranging.h"
#include "kernels/reduction/cum_sum/op.h"

namespace tensim::kernels {

Refusal refusal(const CumSum& /*params*/, const Call& call) {
  const TensorSpec& input = call.input(CumSum::Input);
  if (!input.tiled()) return "the input must be tiled";
  return input.sharded() ? "the input must be interleaved" : nullptr;
}

// Only sums of bfloat16 are scanned within tiles. For the rest, the dimension is first swapped with the outermost.
void expand(const CumSum& params, Expansion& expansion) {
  const TensorSpec& input = expansion.input();
  const TensorSpec& output = expansion.output();
  check_dim(input, params.dim);
  TensorSpec current = as_four_dims(expansion.to_layout(input, Layout::Tile));
  const auto rank = static_cast<int>(current.shape.size());
  const int dim = params.dim + rank - std::max(static_cast<int>(input.shape.size()), 1);
  const bool within_tiles = !params.product && !params.reversed && dim + 2 >= rank &&
                            input.dtype == DataType::BFloat16 && output.dtype == DataType::BFloat16;
  const int along = within_tiles ? dim : 0;
  current = exchange_dims(expansion, current, along, dim, current.memory);
  TensorSpec result = expansion.beside_output(current);
  result.dtype = output.dtype;
  expansion.launch(CumSum{along, params.product, !params.product && output.dtype == DataType::Float32}, {current},
                   result);
  expansion.deliver(exchange_dims(expansion, result, along, dim, result.memory));
}

Description describe(const CumSum& params, const DeviceOp& /*op*/) {
  return {"Accumulation",
          params.product ? "cumprod" : "cumsum",
          CheckedOn::Neither,
          {"accumulation_reader", "accumulation_compute", "accumulation_tile_axis_compute", "accumulation_writer"}};
}

std::string approximation(const CumSum& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) { return {}; }

}  // namespace tensim::kernels
