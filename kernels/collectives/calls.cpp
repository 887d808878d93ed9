// What TTNN launches for each collective call. Its kernels move whole pages, so other parts take a longer way.
#include "kernels/collectives/collectives.h"
#include "kernels/common/streams.h"

namespace tensim::kernels {
namespace {

// Whether `parts` equal parts along the dimension are each whole tiles.
bool splits_evenly(const TensorSpec& tensor, int dim, int parts) {
  const bool within_tiles = dim >= std::ssize(tensor.shape) - 2;
  return tensor.tiled() && !tensor.shape.empty() && tensor.shape[dim] % (parts * (within_tiles ? kTileSide : 1)) == 0;
}

TensorSpec resized(const TensorSpec& tensor, int dim, int64_t size) {
  Shape shape = tensor.shape;
  shape.at(dim) = size;
  return with_shape(tensor, shape);
}

// Every chip's tensor, along a new first dimension.
TensorSpec stacked(Expansion& expansion, const ChipGroup& group) {
  const TensorSpec& input = expansion.input();
  const TensorSpec own = with_shape(input, with_rank(input.shape, std::max<size_t>(input.shape.size(), 2) + 1));
  return expansion.launch(AllGather{group}, {own}, resized(own, 0, group.chips()));
}

}  // namespace

void expand(const AllGather& params, Expansion& expansion) {
  check_dim(expansion.input(), params.dim);
  if (!expansion.input().tiled() || splits_evenly(expansion.input(), params.dim, 1)) {
    expansion.launch(expansion.call());
    return;
  }
  stacked(expansion, params.group);
  expansion.invoke(Concat{params.dim}, std::vector(params.group.chips(), expansion.input()), expansion.output());
}

void expand(const ReduceScatter& params, Expansion& expansion) {
  const TensorSpec& input = expansion.input();
  check_dim(input, params.dim);
  if (splits_evenly(input, params.dim, params.group.chips())) {
    expansion.launch(expansion.call());
    return;
  }
  expansion.invoke(MeshPartition{params.group, params.dim}, {expansion.invoke(AllReduce{params.group}, {input}, input)},
                   expansion.output());
}

void expand(const AllReduce& params, Expansion& expansion) {
  const TensorSpec& input = expansion.input();
  for (int dim = static_cast<int>(input.shape.size()) - 1; dim >= 0; --dim) {
    if (!splits_evenly(input, dim, params.group.chips())) continue;
    const TensorSpec part = resized(input, dim, input.shape[dim] / params.group.chips());
    expansion.launch(AllGather{params.group, dim}, {expansion.launch(ReduceScatter{params.group, dim}, {input}, part)},
                     expansion.output());
    return;
  }
  const TensorSpec all = expansion.to_layout(stacked(expansion, params.group), Layout::Tile);
  const TensorSpec sum = expansion.invoke(Reduce{ReduceFunction::Sum, {0}}, {all}, resized(all, 0, 1));
  expansion.deliver(with_shape(sum, input.shape));
}

// The second chip's part stands for all, since the first's alone is sure to start on a tile's edge.
void expand(const MeshPartition& params, Expansion& expansion) {
  check_dim(expansion.input(), params.dim);
  Shape begins(expansion.input().shape.size());
  begins.at(params.dim) = expansion.output().dim(params.dim);
  expansion.invoke(Slice{begins, Shape(begins.size(), 1)}, {expansion.input()}, expansion.output());
}

// The zeros are timed as a copy.
void expand(const PointToPoint& params, Expansion& expansion) {
  const TensorSpec& input = expansion.input();
  if (expansion.call().inputs.size() == 1) expansion.launch(ToMemory(), {input}, expansion.output());
  for (size_t pair = 0; pair < params.senders.size(); ++pair) {
    const auto along = [&](int chip) { return params.group.mesh.position(chip, params.group.axis); };
    const int from = along(params.senders[pair]);
    const int to = along(params.receivers.at(pair));
    const int stride = params.group.mesh.stride(params.group.axis);
    // Every line takes the same time, so the first stands for them.
    expansion.launch(from == to ? OpParams(ToMemory()) : PointToPoint{params.group, {from * stride}, {to * stride}},
                     {input}, expansion.output());
  }
}

Description describe(const AllReduce& /*params*/, const OpSpec& /*op*/) { return {"AllReduce"}; }
Description describe(const MeshPartition& /*params*/, const OpSpec& /*op*/) { return {"MeshPartition"}; }

}  // namespace tensim::kernels
