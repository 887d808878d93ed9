// A reduce-scatter and a gather, along a dimension that splits into whole tiles. Without one, a gather and a sum.

#include "kernels/collectives/all_reduce/op.h"
#include "kernels/collectives/collective_calls.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/reduction/reduce/op.h"
#include "kernels/shape/concat/op.h"

namespace tensim::kernels {

Refusal refusal(const AllReduce& /*params*/, const Call& /*call*/) { return nullptr; }

void expand(const AllReduce& params, Expansion& expansion) {
  const TensorSpec& input = expansion.input();
  for (int dim = static_cast<int>(input.shape.size()) - 1; dim >= 0; --dim) {
    if (!splits_into_tiles(input, dim, params.group.chips())) continue;
    const TensorSpec part = with_size_along(input, dim, input.shape[dim] / params.group.chips());
    launch_gather(expansion, params.group, dim, launch_scatter(expansion, {params.group, dim}, input, part),
                  expansion.output());
    return;
  }
  const TensorSpec own =
      with_shape(plain_input(expansion), with_rank(input.shape, std::max<size_t>(input.shape.size(), 2) + 1));
  launch_broadcast(expansion, params.group, own);
  const TensorSpec stack = expansion.invoke(Concat{0}, std::vector(params.group.chips(), own),
                                            with_size_along(own, 0, params.group.chips()));
  const TensorSpec all = expansion.to_layout(stack, Layout::Tile);
  const TensorSpec sum = expansion.invoke(Reduce{ReduceFunction::Sum, {0}}, {all}, with_size_along(all, 0, 1));
  deliver_plain(expansion, with_shape(sum, input.shape));
}

}  // namespace tensim::kernels
