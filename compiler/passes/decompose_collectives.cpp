// Rewrites the collectives that TTNN lacks, and gives sums the shape that sends fewest tiles.
#include "compiler/dialects/mesh.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/rewriting.h"

namespace tensim::compiler {
namespace {

template <typename Op>
int chips_of(Op op) {
  return mesh_of(op).size(static_cast<int>(op.getClusterAxis()));
}

template <typename Op>
Value skip_on_one_chip(Op op, GraphBuilder& /*graph*/) {
  return chips_of(op) == 1 ? op.getInput() : nullptr;
}

// Every chip's tensor, along a new first dimension. It has at least two more, so that whole tiles move.
Value stacked(GraphBuilder& graph, Value input, int64_t mesh_axis, int chips) {
  const Dims own = with_rank(shape_of(input), std::max<int64_t>(rank_of(input), 2));
  return graph.make<ttir::AllGatherOp>(type_of(input).clone(join({chips, own})), graph.reshape(input, join({1, own})),
                                       0, mesh_axis);
}

template <typename Reduction>
Value reduced(GraphBuilder& graph, Value input, int64_t dim) {
  Dims shape(shape_of(input));
  shape[dim] = 1;
  return graph.make<Reduction>(type_of(input).clone(shape), input, graph.builder().getDenseI64ArrayAttr(dim), true);
}

Value sum_as_matrix(ttir::AllReduceOp op, GraphBuilder& graph) {
  const int64_t width = with_rank(shape_of(op), std::max<int64_t>(rank_of(op), 1)).back();
  const Dims matrix = {1, 1, volume(shape_of(op)) / width, width};
  const bool is_sum = op.getReduce() == "sum";
  if (is_sum && shape_of(op) == DimsRef(matrix)) return nullptr;
  const Value input = graph.reshape(op.getInput(), matrix);
  Value result;
  if (is_sum || op.getReduce() == "mean") {
    result = graph.make<ttir::AllReduceOp>(input.getType(), input, op.getClusterAxis());
    if (!is_sum) result = graph.binary<ttir::DivideOp>(result, graph.scalar(result, chips_of(op)));
  } else {
    const Value all =
        stacked(graph, graph.reshape(input, DimsRef(matrix).drop_front()), op.getClusterAxis(), chips_of(op));
    result = op.getReduce() == "max" ? reduced<ttir::MaxOp>(graph, all, 0) : reduced<ttir::MinOp>(graph, all, 0);
  }
  return graph.reshape(result, shape_of(op));
}

bool has_whole_tiles(DimsRef part, int64_t dim) {
  return dim < std::ssize(part) - 2 || part[dim] % kernels::kTileSide == 0;
}

// TTNN scatters sums of whole tiles, in four dimensions or more.
Value shape_scatter(ttir::ReduceScatterOp op, GraphBuilder& graph) {
  const int64_t dim = axis(op.getScatterDim(), rank_of(op));
  if (op.getReduce() != "sum" || !has_whole_tiles(shape_of(op), dim)) {
    const Value whole =
        graph.make<ttir::AllReduceOp>(op.getInput().getType(), op.getInput(), op.getClusterAxis(), op.getReduce());
    return graph.make<ttir::MeshPartitionOp>(op.getType(), whole, dim, op.getClusterAxis());
  }
  if (rank_of(op) >= 4) return nullptr;
  const Value part =
      graph.remake(op, graph.reshape(op.getInput(), with_rank(shape_of(op.getInput()), 4)), with_rank(shape_of(op), 4));
  part.getDefiningOp<ttir::ReduceScatterOp>().setScatterDimAttr(
      graph.builder().getI64IntegerAttr(dim + 4 - rank_of(op)));
  return graph.reshape(part, shape_of(op));
}

// TTNN exchanges whole tiles, between two of four dimensions. Otherwise each chip gathers all, and keeps its parts.
Value shape_exchange(ttir::AllToAllOp op, GraphBuilder& graph) {
  const int64_t rank = rank_of(op);
  const int64_t split = axis(op.getSplitDim(), rank);
  const int64_t joined = axis(op.getConcatDim(), rank);
  const int chips = chips_of(op);
  Dims part(shape_of(op.getInput()));
  part[split] /= chips;
  if (rank <= 4 && split != joined && has_whole_tiles(part, split) && has_whole_tiles(part, joined)) {
    if (rank == 4) return nullptr;
    const Value input = graph.reshape(op.getInput(), with_rank(shape_of(op.getInput()), 4));
    return graph.reshape(graph.make<ttir::AllToAllOp>(op.getType().clone(with_rank(shape_of(op), 4)), input,
                                                      split + 4 - rank, joined + 4 - rank, op.getClusterAxis()),
                         shape_of(op));
  }
  const Value all =
      graph.reshape(stacked(graph, op.getInput(), op.getClusterAxis(), chips), join({chips, shape_of(op.getInput())}));
  const Value own =
      graph.make<ttir::MeshPartitionOp>(op.getType().clone(join({chips, part})), all, split + 1, op.getClusterAxis());
  Dims order = other_axes(rank + 1, 0);
  order.insert(order.begin() + joined, 0);
  return graph.reshape(graph.permute(own, order), shape_of(op));
}

// Only each chip's mean square travels.
Value lower_norm(ttir::DistributedRmsNormOp op, GraphBuilder& graph) {
  const Value x = op.getResidual() ? graph.binary<ttir::AddOp>(op.getInput(), op.getResidual()) : op.getInput();
  const Value own = reduced<ttir::MeanOp>(graph, graph.binary<ttir::MultiplyOp>(x, x), rank_of(x) - 1);
  Value scale = graph.reshape(reduced<ttir::MeanOp>(graph, stacked(graph, own, op.getClusterAxis(), chips_of(op)), 0),
                              shape_of(own));
  scale = graph.make<ttir::RsqrtOp>(scale.getType(),
                                    graph.binary<ttir::AddOp>(scale, graph.scalar(scale, op.getEpsilon())));
  Value result = graph.binary<ttir::MultiplyOp>(x, scale);
  if (op.getWeight())
    result = graph.binary<ttir::MultiplyOp>(result, graph.reshape(op.getWeight(), shape_of(x).back()));
  return graph.typecast(result, element_of(op));
}

}  // namespace

LogicalResult decompose_collectives(FuncOp function, const Target& /*target*/) {
  const LogicalResult skipped = Rules(function)
                                    .add(skip_on_one_chip<ttir::AllGatherOp>)
                                    .add(skip_on_one_chip<ttir::AllReduceOp>)
                                    .add(skip_on_one_chip<ttir::AllToAllOp>)
                                    .add(skip_on_one_chip<ttir::MeshPartitionOp>)
                                    .add(skip_on_one_chip<ttir::ReduceScatterOp>)
                                    .add(lower_norm)
                                    .apply();
  return failed(skipped) ? failure()
                         : Rules(function).add(sum_as_matrix).add(shape_scatter).add(shape_exchange).apply();
}

}  // namespace tensim::compiler
