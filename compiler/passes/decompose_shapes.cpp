// Rewrites TTIR's many shape ops as reshape, permute, slice, concat, pad, repeat and broadcast.
#include "compiler/passes/passes.h"
#include "compiler/passes/rewriting.h"

namespace tensim::compiler {
namespace {

// `shape`, with `sizes` in place of one dimension.
Dims splice(DimsRef shape, int64_t dim, DimsRef sizes) {
  return join({shape.take_front(dim), sizes, shape.drop_front(dim + 1)});
}

// A negative step is a forward slice, reversed.
Value slice_either_way(GraphBuilder& graph, Value input, SmallVector<Range> ranges) {
  Dims reversed;
  for (auto [dim, range] : llvm::enumerate(ranges)) {
    if (range.step > 0) continue;
    range = {range.first + (range.count - 1) * range.step, range.count, -range.step};
    reversed.push_back(static_cast<int64_t>(dim));
  }
  const Value sliced = graph.slice(input, ranges);
  return reversed.empty() ? sliced : graph.make<ttir::ReverseOp>(sliced.getType(), sliced, reversed);
}

Value resolve_slice(ttir::SliceOp op, GraphBuilder& graph) {
  SmallVector<Range> ranges;
  bool resolved = shape_of(op) != shape_of(op.getInput());
  for (auto [size, begin, end, step] :
       llvm::zip_equal(shape_of(op.getInput()), op.getBegins(), op.getEnds(), op.getStep())) {
    ranges.push_back(resolve_range(size, begin, end, step));
    resolved &= step > 0 && step <= size && begin >= 0 && end >= 0 && end <= size;
  }
  return resolved ? nullptr : slice_either_way(graph, op.getInput(), ranges);
}

Value index_as_slice(ttir::IndexOp op, GraphBuilder& graph) {
  SmallVector<Range> ranges;
  for (const int64_t size : shape_of(op.getInput())) ranges.push_back({0, size});
  Range& range = ranges[axis(op.getDim(), rank_of(op))];
  range = resolve_range(range.count, op.getBegin(), op.getEnd(), op.getStep());
  return slice_either_way(graph, op.getInput(), ranges);
}

// The whole strides become a dimension of their own, so the number of ops does not grow with the runs.
Value index_select_as_slices(ttir::IndexSelectOp op, GraphBuilder& graph) {
  const DimsRef shape = shape_of(op.getInput());
  const int64_t dim = axis(op.getDim(), rank_of(op));
  const int64_t taken = shape_of(op)[dim];
  const int64_t stride = op.getStride();
  if (taken == op.getLength() || stride == op.getLength())
    return graph.slice(op.getInput(), dim, {op.getBegin(), taken});
  if (op.getLength() == 1) return graph.slice(op.getInput(), dim, {op.getBegin(), taken, stride});
  const int64_t runs = (shape[dim] - op.getBegin()) / stride;
  const int64_t in_runs = runs * op.getLength();
  Value whole = graph.slice(op.getInput(), dim, {op.getBegin(), runs * stride});
  whole = graph.slice(graph.reshape(whole, splice(shape, dim, {runs, stride})), dim + 1, {0, op.getLength()});
  whole = graph.reshape(whole, splice(shape, dim, in_runs));
  if (in_runs == taken) return whole;
  return graph.concat({whole, graph.slice(op.getInput(), dim, {op.getBegin() + runs * stride, taken - in_runs})}, dim);
}

// Where the begins are not constant, the slice is timed one element in: the general case, which is not tile-aligned.
Value lower_dynamic_slice(ttir::SliceDynamicOp op, GraphBuilder& graph) {
  auto constant = op.getBegins().getDefiningOp<ttir::ConstantOp>();
  const auto known = constant ? dyn_cast<mlir::DenseIntElementsAttr>(constant.getValue()) : nullptr;
  SmallVector<Range> ranges;
  for (auto [dim, size, count] : llvm::enumerate(shape_of(op.getInput()), shape_of(op))) {
    const int64_t step = op.getStep() ? op.getStepAttr()[dim] : 1;
    const int64_t begin =
        known ? axis(known.getValues<llvm::APInt>()[known.isSplat() ? 0 : dim].getSExtValue(), size) : 1;
    ranges.push_back({std::clamp<int64_t>(begin, 0, size - 1 - (count - 1) * step), count, step});
  }
  const Value sliced = graph.slice(op.getInput(), ranges);
  if (known || sliced == op.getInput()) return sliced;
  auto timed = sliced.getDefiningOp<ttir::SliceOp>();
  return graph.make<plan::SliceOp>(op.getType(), op.getInput(), ValueRange{op.getBegins(), op.getEnds()},
                                   timed.getBegins(), timed.getEnds(), timed.getStep());
}

Value transpose_as_permute(ttir::TransposeOp op, GraphBuilder& graph) {
  Dims order = other_axes(rank_of(op));
  std::swap(order[axis(op.getDim0(), rank_of(op))], order[axis(op.getDim1(), rank_of(op))]);
  return graph.permute(op.getInput(), order);
}

Value interleave_as_broadcast(ttir::RepeatInterleaveOp op, GraphBuilder& graph) {
  const DimsRef shape = shape_of(op.getInput());
  const int64_t dim = axis(op.getDim(), rank_of(op));
  const Value column = graph.reshape(op.getInput(), splice(shape, dim, {shape[dim], 1}));
  return graph.reshape(graph.broadcast(column, splice(shape, dim, {shape[dim], op.getRepeats()})), shape_of(op));
}

// Also gives the input the result's rank.
template <typename Op>
Value prefer_broadcast(Op op, GraphBuilder& graph) {
  const DimsRef from = shape_of(op.getInput());
  const bool same_rank = std::ssize(from) == rank_of(op);
  if (broadcasts_to(from, shape_of(op))) {
    const bool is_plain = isa<ttir::BroadcastOp>(*op) && same_rank && from != shape_of(op);
    return is_plain ? nullptr : graph.broadcast(op.getInput(), shape_of(op));
  }
  if (same_rank) return nullptr;
  return graph.remake(op, graph.reshape(op.getInput(), with_rank(from, rank_of(op))), shape_of(op));
}

// ttnn.arange makes a vector.
Value arange_as_vector(ttir::ArangeOp op, GraphBuilder& graph) {
  if (rank_of(op) == 1) return nullptr;
  const int64_t dim = axis(op.getArangeDimension(), rank_of(op));
  const int64_t count = shape_of(op)[dim];
  const Value vector = graph.arange({op.getStart(), count, op.getStep()}, element_of(op));
  return graph.broadcast(graph.reshape(vector, splice(Dims(rank_of(op), 1), dim, count)), shape_of(op));
}

// ttnn.clamp with tensors for bounds launches these two.
Value clamp_as_bounds(ttir::ClampTensorOp op, GraphBuilder& graph) {
  return graph.make<ttir::MinimumOp>(op.getType(), graph.binary<ttir::MaximumOp>(op.getInput(), op.getMin()),
                                     op.getMax());
}

}  // namespace

LogicalResult decompose_shapes(FuncOp function, const Target& /*target*/) {
  return Rules(function)
      .add(resolve_slice)
      .add(index_as_slice)
      .add(index_select_as_slices)
      .add(lower_dynamic_slice)
      .add(transpose_as_permute)
      .add(interleave_as_broadcast)
      .add(prefer_broadcast<ttir::RepeatOp>)
      .add(prefer_broadcast<ttir::BroadcastOp>)
      .add(arange_as_vector)
      .add(clamp_as_bounds)
      .apply();
}

}  // namespace tensim::compiler
