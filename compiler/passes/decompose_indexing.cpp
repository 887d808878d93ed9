// Rewrites every gather and scatter, and reverse, as reads or writes of the rows of a matrix.
#include "compiler/passes/decompose_indexing.h"

#include "compiler/dialects/geometry.h"
#include "compiler/passes/arithmetic.h"
#include "compiler/passes/passes.h"

namespace tensim::compiler {
namespace {

Type index_type(GraphBuilder& graph) { return graph.builder().getIntegerType(32, /*isSigned=*/false); }

// TTNN's gather and scatter take an index for each element.
Value for_each_column(GraphBuilder& graph, Value row_indices, int64_t columns) {
  const int64_t count = volume(shape_of(row_indices));
  return graph.broadcast(graph.reshape(row_indices, {count, 1}), {count, columns});
}

// The rows of `table` at `indices`, as a matrix. ttnn.embedding is much the faster, but takes only bf16.
Value take_rows(Operation* op, GraphBuilder& graph, Value table, Value indices) {
  const int64_t count = volume(shape_of(indices));
  const Dims rows = {count, shape_of(table)[1]};
  if (!must_be_exact(op)) {
    const Value list = graph.reshape(indices, {1, count});
    return graph.reshape(graph.make<ttir::EmbeddingOp>(type_of(table).clone(join({1, rows})), list, table), rows);
  }
  const Value spread = for_each_column(graph, indices, rows[1]);
  return graph.make<ttir::GatherDimOp>(type_of(table).clone(rows), table, spread, int64_t{0});
}

// An operand as a matrix, whose columns are the dimensions that every slice takes whole.
struct RowView {
  RowView(Value operand, DimsRef row_dims)
      : shape(shape_of(operand)),
        column_dims(other_axes(rank_of(operand), row_dims)),
        order(join({row_dims, column_dims})),
        columns(volume(pick(shape, column_dims))) {}

  Value to_matrix(GraphBuilder& graph, Value operand) const { return as_rows(graph, operand, order); }
  Value from_matrix(GraphBuilder& graph, Value matrix) const {
    return graph.permute(graph.reshape(matrix, pick(shape, order)), inverse(order));
  }

  Value slices_to_rows(GraphBuilder& graph, Value slices) const { return as_rows(graph, slices, slices_order); }
  Value slices_from_rows(GraphBuilder& graph, Value rows) const {
    return graph.permute(graph.reshape(rows, slices_shape), inverse(slices_order));
  }

  Dims shape;
  Dims column_dims;
  Dims order;  // The operand's dimensions, those of the rows first.
  int64_t columns;
  // The slices as their batch, then their kept dimensions in `order`.
  Dims slices_shape;
  Dims slices_order;

 private:
  Value as_rows(GraphBuilder& graph, Value value, DimsRef dims) const {
    return graph.reshape(graph.permute(value, dims), {volume(shape_of(value)) / columns, columns});
  }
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

Value row_indices(GraphBuilder& graph, const IndexedSlices& slices, const RowView& view, Value indices) {
  const DimsRef row_dims = DimsRef(view.order).drop_back(view.column_dims.size());
  const Type i32 = graph.builder().getI32Type();
  Dims shape = slices.batch;
  for (const int64_t dim : row_dims) {
    if (slices.sizes[dim] > 1) shape.push_back(slices.sizes[dim]);
  }
  Value sum;
  const auto add = [&](Value term) { sum = sum ? graph.binary<ttir::AddOp>(sum, term) : term; };
  int64_t place = std::ssize(slices.batch);
  for (auto [position, dim] : llvm::enumerate(row_dims)) {
    const int64_t stride = volume(pick(view.shape, row_dims.drop_front(position + 1)));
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

RowView view_as_rows(Value operand, const IndexedSlices& slices) {
  Dims row_dims;
  for (const int64_t dim : other_axes(rank_of(operand))) {
    if (slices.sizes[dim] < shape_of(operand)[dim]) row_dims.push_back(dim);
  }
  RowView view(operand, row_dims);
  view.slices_shape = slices.batch;
  view.slices_order = other_axes(std::ssize(slices.batch) + std::ssize(slices.kept), slices.offset_dims);
  for (const int64_t dim : view.order) {
    const auto* kept = llvm::find(slices.kept, dim);
    if (kept == slices.kept.end()) continue;
    view.slices_shape.push_back(slices.sizes[dim]);
    view.slices_order.push_back(slices.offset_dims[kept - slices.kept.begin()]);
  }
  return view;
}

Value lower_gather(ttir::GatherOp op, GraphBuilder& graph) {
  const IndexedSlices slices = *describe_slices(op);
  const RowView view = view_as_rows(op.getInput(), slices);
  const Value indices = row_indices(graph, slices, view, op.getIndices());
  const Value rows = take_rows(op, graph, view.to_matrix(graph, op.getInput()), indices);
  return graph.typecast(view.slices_from_rows(graph, rows), element_of(op));
}

Value lower_scatter(ttir::ScatterSlicesOp op, GraphBuilder& graph) {
  const IndexedSlices slices = *describe_slices(op);
  const RowView view = view_as_rows(op.getInput(), slices);
  const Value indices = row_indices(graph, slices, view, op.getIndices());
  const Value table = view.to_matrix(graph, op.getInput());
  const Value places = for_each_column(graph, indices, view.columns);
  const Value rows = view.slices_to_rows(graph, op.getUpdates());
  const Value written = graph.make<ttir::ScatterOp>(type_of(table).clone(element_of(op)), table, places, rows,
                                                    int64_t{0}, op.getReduceAttr());
  return view.from_matrix(graph, written);
}

// Reversing several dimensions is reversing them as one.
Value lower_reverse(ttir::ReverseOp op, GraphBuilder& graph) {
  const Dims reversed = reduced_axes(op.getDimensions(), rank_of(op));
  const int64_t rows = volume(pick(shape_of(op), reversed));
  if (rows == 1) return op.getInput();
  const RowView view(op.getInput(), reversed);
  const Value table = view.to_matrix(graph, op.getInput());
  const Value backwards = graph.arange({rows - 1, rows, -1}, graph.builder().getI32Type());
  return view.from_matrix(graph, take_rows(op, graph, table, backwards));
}

Value counted_from_start(GraphBuilder& graph, Value indices, int64_t size) {
  const Type given = element_of(indices);
  if (given.isUnsignedInteger()) return indices;
  if (given.isInteger(8) || given.isInteger(16)) indices = graph.typecast(indices, graph.builder().getI32Type());
  const Type element = element_of(indices);
  const Value is_negative = graph.make<ttir::LessOp>(type_of(indices).clone(graph.builder().getI1Type()), indices,
                                                     graph.full({}, element, 0));
  const Value from_end = graph.binary<ttir::AddOp>(indices, graph.full({}, element, static_cast<double>(size)));
  return choose(graph, is_negative, from_end, indices);
}

// Each tensor of indices is one digit of a row's number.
template <typename Op>
Value row_indices(GraphBuilder& graph, Op op) {
  const Type i32 = graph.builder().getI32Type();
  Value sum;
  for (auto [dim, given] : llvm::zip_equal(op.getDims(), op.getIndices())) {
    const int64_t size = shape_of(op.getInput())[dim];
    if (sum) sum = graph.typecast(sum, i32);
    if (sum && size > 1) sum = graph.binary<ttir::MultiplyOp>(sum, graph.full({}, i32, static_cast<double>(size)));
    const bool wraps = llvm::is_contained(op.getFromEnd().value_or(DimsRef()), dim);
    const Value digit = wraps ? counted_from_start(graph, given, size) : given;
    sum = sum ? graph.binary<ttir::AddOp>(sum, graph.typecast(digit, i32)) : digit;
  }
  return sum;
}

// The slices' `batch` dimensions lie together, from `place` on.
RowView view_as_rows(Value operand, DimsRef dims, DimsRef batch, int64_t place) {
  RowView view(operand, dims);
  view.slices_shape = join({batch, pick(view.shape, view.column_dims)});
  const auto batch_dims = llvm::to_vector(llvm::seq(place, place + std::ssize(batch)));
  view.slices_order = join({batch_dims, other_axes(std::ssize(view.slices_shape), batch_dims)});
  return view;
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

Value lower_index_tensor(ttir::IndexTensorOp op, GraphBuilder& graph) {
  TensorIndexing indexing = *describe_indexing(op);
  // The rows of one lookup move to their place as one dimension, which keeps the permute's rank at the operand's.
  if (op.getDims().size() == 1 && indexing.place > 0) indexing.batch = {volume(indexing.batch)};
  const RowView view = view_as_rows(op.getInput(), op.getDims(), indexing.batch, indexing.place);
  const Value table = view.to_matrix(graph, op.getInput());
  const Value indices = row_indices(graph, op);
  const Value rows =
      graph.make<ttir::EmbeddingOp>(op.getType().clone(join({shape_of(indices), view.columns})), indices, table);
  return graph.reshape(view.slices_from_rows(graph, rows), indexing.selected);
}

Value lower_index_put(ttir::IndexPutOp op, GraphBuilder& graph) {
  const TensorIndexing indexing = *describe_indexing(op);
  const RowView view = view_as_rows(op.getInput(), op.getDims(), indexing.batch, indexing.place);
  const Value table = view.to_matrix(graph, op.getInput());
  const Value indices = row_indices(graph, op);
  const Value rows = view.slices_to_rows(graph, graph.broadcast(op.getValues(), indexing.selected));
  const Value places = for_each_column(graph, indices, view.columns);
  const Value written = graph.make<ttir::ScatterOp>(
      table.getType(), table, places, graph.typecast(rows, element_of(op)), int64_t{0}, op.getReduceAttr());
  return view.from_matrix(graph, written);
}

Value lower_wrap_indices(ttir::WrapIndicesOp op, GraphBuilder& graph) {
  return graph.typecast(counted_from_start(graph, op.getInput(), op.getSize()), element_of(op));
}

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
