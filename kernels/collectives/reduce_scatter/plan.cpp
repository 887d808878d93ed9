// What a reduce-scatter launches. Its kernels add whole tiles, so other parts are first padded to those.

#include "kernels/collectives/collective_calls.h"
#include "kernels/collectives/reduce_scatter/op.h"
#include "kernels/collectives/workers.h"
#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/shape/concat/op.h"
#include "kernels/shape/slice/op.h"

namespace tensim::kernels {
namespace {

void scatter_padded_parts(ReduceScatter params, Expansion& expansion) {
  const int chips = params.group.chips();
  TensorSpec whole = plain_input(expansion);
  if (whole.shape.size() < 2) {
    whole = with_shape(whole, with_rank(whole.shape, 2));
    params.dim = 1;
  }
  const TensorSpec part = with_size_along(whole, params.dim, whole.dim(params.dim) / chips);
  const Slice first{Shape(whole.shape.size()), Shape(whole.shape.size(), 1)};
  for (Slice each = first; each.begins[params.dim] < whole.dim(params.dim);
       each.begins[params.dim] += part.dim(params.dim))
    expansion.invoke(each, {whole}, part);
  const TensorSpec tiles = with_layout(part, Layout::Tile);
  for (int chip = 0; chip < chips; ++chip) expansion.to_layout(part, Layout::Tile);
  for (int chip = 0; chip < chips; ++chip) expansion.fill_pad(tiles);

  const TensorSpec padded = with_shape(tiles, tiles.padded_shape());
  const TensorSpec joined = expansion.invoke(Concat{params.dim}, std::vector(chips, padded),
                                             with_size_along(padded, params.dim, padded.dim(params.dim) * chips));
  params.is_tuned = true;  // TTNN never sends these straight to their chips.
  launch_scatter(expansion, params, joined, padded);
  if (part.tiled()) expansion.launch(first, {padded}, part);
  deliver_plain(expansion, with_shape(tiles, expansion.output().shape));
}

}  // namespace

Refusal refusal(const ReduceScatter& /*params*/, const Call& /*call*/) { return nullptr; }

void expand(const ReduceScatter& params, Expansion& expansion) {
  const TensorSpec& input = expansion.input();
  check_dim(input, params.dim);
  if (splits_into_tiles(input, params.dim, params.group.chips())) {
    launch_scatter(expansion, params, input, expansion.output());
  } else {
    scatter_padded_parts(params, expansion);
  }
}

Description describe(const ReduceScatter& params, const DeviceOp& /*op*/) {
  Description description{"ReduceScatter", to_string(params.group), CheckedOn::Blackhole};
  if (params.group.ring) {
    description.kernels = {"ring_reduce_scatter_minimal_async_reader", "ring_reduce_scatter_minimal_async_writer",
                           "ring_reduction"};
  } else {
    description.kernels = {"line_reduce_scatter_minimal_async_reader",
                           "line_reduce_scatter_minimal_async_writer",
                           "line_reduction",
                           "dim_zero_line_reduce_scatter_minimal_async_reader",
                           "dim_zero_line_reduce_scatter_minimal_async_writer",
                           "dim_zero_line_reduction"};
  }
  description.kernels.insert(description.kernels.end(), {"tt_fabric_mux", "tt_fabric_mux_v2"});
  return description;
}

std::string approximation(const ReduceScatter& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
