// Rewrites StableHLO's gather and scatter, and reverse, as reads or writes of the rows of a matrix.
#include "compiler/dialects/geometry.h"
#include "compiler/passes/arithmetic.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/rewriting.h"

namespace tensim::compiler {
namespace {

Type index_type(GraphBuilder& graph) { return graph.builder().getIntegerType(32, /*isSigned=*/false); }

// The rows of `table` at `indices`, as a matrix. ttnn.embedding is much the faster, but takes only bf16.
Value take_rows(Operation* op, GraphBuilder& graph, Value table, Value indices) {
  const int64_t count = volume(shape_of(indices));
  const Dims rows = {count, shape_of(table)[1]};
  if (!must_be_exact(op)) {
    const Value list = graph.reshape(indices, {1, count});
    return graph.reshape(graph.make<ttir::EmbeddingOp>(type_of(table).clone(join({1, rows})), list, table), rows);
  }
  const Value spread = graph.broadcast(graph.reshape(indices, {count, 1}), rows);
  return graph.make<ttir::GatherDimOp>(type_of(table).clone(rows), table, spread, int64_t{0});
}

// The operand as a matrix, whose columns are the dimensions that every slice takes whole.
struct RowView {
  Dims order;   // The operand's dimensions, those of the rows first.
  Dims matrix;  // Rows and columns.
  // The slices as their batch, then their kept dimensions in `order`.
  Dims slices_shape;
  Dims slices_order;
  Value row_indices;
};

// Where each slice starts in one dimension of the operand, with `rank` dimensions of which the batch comes first.
Value start_along(GraphBuilder& graph, const IndexedSlices& slices, Value indices, int64_t dim, int64_t rank) {
  const Type i32 = graph.builder().getI32Type();
  Dims shape(rank, 1);
  for (auto [follower, batch_dim] : llvm::zip_equal(slices.batching, slices.batching_dims)) {
    if (follower != dim) continue;
    shape[batch_dim] = slices.batch[batch_dim];
    return graph.reshape(graph.arange({0, shape[batch_dim]}, i32), shape);
  }
  const auto* entry = llvm::find(slices.indexed, dim);
  if (entry == slices.indexed.end()) return nullptr;
  if (slices.index_vector_dim < rank_of(indices)) {
    indices = graph.slice(indices, slices.index_vector_dim, {entry - slices.indexed.begin(), 1});
  }
  llvm::copy(slices.batch, shape.begin());
  return graph.reshape(graph.typecast(indices, i32), shape);
}

Value row_indices(GraphBuilder& graph, const IndexedSlices& slices, DimsRef operand, DimsRef row_dims, Value indices) {
  const Type i32 = graph.builder().getI32Type();
  Dims shape = slices.batch;
  for (const int64_t dim : row_dims) {
    if (slices.sizes[dim] > 1) shape.push_back(slices.sizes[dim]);
  }
  Value sum;
  const auto add = [&](Value term) { sum = sum ? graph.binary<ttir::AddOp>(sum, term) : term; };
  int64_t place = std::ssize(slices.batch);
  for (auto [position, dim] : llvm::enumerate(row_dims)) {
    const int64_t stride = volume(pick(operand, row_dims.drop_front(position + 1)));
    if (const Value start = start_along(graph, slices, indices, dim, std::ssize(shape))) {
      add(stride == 1 ? start
                      : graph.binary<ttir::MultiplyOp>(start, graph.scalar(start, static_cast<double>(stride))));
    }
    if (slices.sizes[dim] == 1) continue;
    Dims offsets(shape.size(), 1);
    offsets[place++] = slices.sizes[dim];
    add(graph.reshape(graph.arange({0, slices.sizes[dim], stride}, i32), offsets));
  }
  return sum ? graph.broadcast(sum, shape) : graph.full(shape, i32, 0);
}

RowView view_as_rows(GraphBuilder& graph, const IndexedSlices& slices, DimsRef operand, Value indices) {
  Dims row_dims;
  for (const int64_t dim : other_axes(std::ssize(operand))) {
    if (slices.sizes[dim] < operand[dim]) row_dims.push_back(dim);
  }
  const Dims column_dims = other_axes(std::ssize(operand), row_dims);
  RowView view{.order = join({row_dims, column_dims}),
               .matrix = {volume(pick(operand, row_dims)), volume(pick(operand, column_dims))},
               .slices_shape = slices.batch,
               .slices_order = other_axes(std::ssize(slices.batch) + std::ssize(slices.kept), slices.offset_dims),
               .row_indices = row_indices(graph, slices, operand, row_dims, indices)};
  for (const int64_t dim : view.order) {
    const auto* kept = llvm::find(slices.kept, dim);
    if (kept == slices.kept.end()) continue;
    view.slices_shape.push_back(slices.sizes[dim]);
    view.slices_order.push_back(slices.offset_dims[kept - slices.kept.begin()]);
  }
  return view;
}

Value lower_gather(ttir::GatherOp op, GraphBuilder& graph) {
  const RowView view = view_as_rows(graph, *describe_slices(op), shape_of(op.getInput()), op.getIndices());
  const Value table = graph.reshape(graph.permute(op.getInput(), view.order), view.matrix);
  const Value slices = graph.reshape(take_rows(op, graph, table, view.row_indices), view.slices_shape);
  return graph.typecast(graph.permute(slices, inverse(view.slices_order)), element_of(op));
}

Value lower_scatter(ttir::ScatterSlicesOp op, GraphBuilder& graph) {
  const RowView view = view_as_rows(graph, *describe_slices(op), shape_of(op), op.getIndices());
  const Dims rows = {volume(shape_of(view.row_indices)), view.matrix[1]};
  const Value table = graph.reshape(graph.permute(op.getInput(), view.order), view.matrix);
  const Value indices = graph.broadcast(graph.reshape(view.row_indices, {rows[0], 1}), rows);
  const Value source = graph.reshape(graph.permute(op.getUpdates(), view.slices_order), rows);
  const Value written = graph.make<ttir::ScatterOp>(op.getType().clone(view.matrix), table, indices, source, int64_t{0},
                                                    op.getReduceAttr());
  return graph.permute(graph.reshape(written, pick(shape_of(op), view.order)), inverse(view.order));
}

// Reversing several dimensions is reversing them as one.
Value lower_reverse(ttir::ReverseOp op, GraphBuilder& graph) {
  const Dims reversed = reduced_axes(op.getDimensions(), rank_of(op));
  const int64_t rows = volume(pick(shape_of(op), reversed));
  if (rows == 1) return op.getInput();
  const Dims order = join({reversed, other_axes(rank_of(op), reversed)});
  const Value table = graph.reshape(graph.permute(op.getInput(), order), {rows, volume(shape_of(op)) / rows});
  const Value taken = take_rows(op, graph, table, graph.arange({rows - 1, rows, -1}, graph.builder().getI32Type()));
  return graph.permute(graph.reshape(taken, pick(shape_of(op), order)), inverse(order));
}

// ttnn.embedding takes a bf16 matrix, and unsigned indices.
Value cast_embedding(ttir::EmbeddingOp op, GraphBuilder& graph) {
  const Dims shape = join({shape_of(op.getIndices()), shape_of(op).back()});
  if (element_of(op.getTable()).isBF16() && element_of(op).isBF16() && rank_of(op.getTable()) == 2 &&
      element_of(op.getIndices()) == index_type(graph) && shape_of(op) == DimsRef(shape) && shape.size() > 1) {
    return nullptr;
  }
  const Value table = graph.reshape(op.getTable(), shape_of(op.getTable()).take_back(2));
  const Value indices =
      graph.typecast(graph.reshape(op.getIndices(), with_rank(shape_of(op.getIndices()), 1)), index_type(graph));
  const Type bf16 = graph.builder().getBF16Type();
  const Value rows = must_be_exact(op) ? take_rows(op, graph, table, indices)
                                       : graph.make<ttir::EmbeddingOp>(RankedTensorType::get(with_rank(shape, 2), bf16),
                                                                       indices, graph.typecast(table, bf16));
  return graph.typecast(graph.reshape(rows, shape_of(op)), element_of(op));
}

// ttnn.gather takes unsigned indices too.
Value cast_gather_indices(ttir::GatherDimOp op, GraphBuilder& graph) {
  if (element_of(op.getIndices()).isUnsignedInteger(32)) return nullptr;
  return graph.remake(op, {op.getInput(), graph.typecast(op.getIndices(), index_type(graph))}, shape_of(op));
}

}  // namespace

LogicalResult decompose_indexing(FuncOp function, const Target& /*target*/) {
  return Rules(function)
      .add(lower_gather)
      .add(lower_scatter)
      .add(lower_reverse)
      .add(cast_embedding)
      .add(cast_gather_indices)
      .apply();
}

}  // namespace tensim::compiler
