// Rewrites the reductions that TTNN lacks as those it has.
#include "compiler/passes/passes.h"
#include "compiler/passes/rewriting.h"

namespace tensim::compiler {
namespace {

// Over zeros and ones, "any" is the maximum and "all" the minimum.
template <typename Logical, typename Numeric>
Value reduce_truth_values(Logical op, GraphBuilder& graph) {
  const Type truth = graph.builder().getI1Type();
  const Value reduced = graph.make<Numeric>(op.getType().clone(truth), graph.typecast(op.getInput(), truth),
                                            op.getDimArgAttr(), op.getKeepDimAttr());
  return graph.typecast(reduced, element_of(op));
}

template <typename Op>
Value reduce_nothing(Op op, GraphBuilder& graph) {
  if (volume(shape_of(op.getInput())) != volume(shape_of(op))) return nullptr;
  return graph.typecast(graph.reshape(op.getInput(), shape_of(op)), element_of(op));
}

// ttnn.argmax takes one dimension, or all.
Value merge_argmax_dimensions(ttir::ArgMaxOp op, GraphBuilder& graph) {
  const DimsRef shape = shape_of(op.getInput());
  const Dims axes = reduced_axes(op.getDimArg(), std::ssize(shape));
  if (axes.size() == 1 || axes.size() == shape.size()) return nullptr;
  const Dims kept = other_axes(std::ssize(shape), axes);
  const Value rows = graph.reshape(graph.permute(op.getInput(), join({kept, axes})),
                                   join({pick(shape, kept), volume(pick(shape, axes))}));
  const Value found = graph.make<ttir::ArgMaxOp>(op.getType().clone(pick(shape, kept)), rows,
                                                 graph.builder().getDenseI64ArrayAttr(std::ssize(kept)), false);
  return graph.reshape(found, shape_of(op));
}

Value global_pool_as_mean(ttir::GlobalAvgPool2dOp op, GraphBuilder& graph) {
  const DimsRef image = shape_of(op.getInput());
  const Value pixels = graph.reshape(op.getInput(), {image[0], 1, image[1] * image[2], image[3]});
  return graph.make<ttir::MeanOp>(op.getType(), pixels, graph.builder().getDenseI64ArrayAttr(2), true);
}

}  // namespace

LogicalResult decompose_reductions(FuncOp function, const Target& /*target*/) {
  return Rules(function)
      .add(reduce_truth_values<ttir::ReduceOrOp, ttir::MaxOp>)
      .add(reduce_truth_values<ttir::ReduceAndOp, ttir::MinOp>)
      .add(reduce_nothing<ttir::SumOp>)
      .add(reduce_nothing<ttir::MeanOp>)
      .add(reduce_nothing<ttir::MaxOp>)
      .add(reduce_nothing<ttir::MinOp>)
      .add(reduce_nothing<ttir::ProductOp>)
      .add(merge_argmax_dimensions)
      .add(global_pool_as_mean)
      .apply();
}

}  // namespace tensim::compiler
