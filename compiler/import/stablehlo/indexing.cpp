// Reads and writes at positions that tensors give. StableHLO moves a read back into range, and drops a scatter's update
// that is out of it. TTNN does neither, so both are made ops.
#include <llvm/ADT/StringSwitch.h>

#include "compiler/import/stablehlo/lowering.h"

namespace tensim::compiler::stablehlo {
namespace {

struct Numbers {
  Dims offsets, collapsed, batching, index_batching, indexed;
  int64_t vector_dim = 0;
};

Numbers numbers_of(Operation* op, StringRef name, const std::array<StringRef, 5>& fields) {
  const Dims vector_dim = field(op, name, "index_vector_dim");
  return {field(op, name, fields[0]), field(op, name, fields[1]), field(op, name, fields[2]),
          field(op, name, fields[3]), field(op, name, fields[4]), vector_dim.empty() ? 0 : vector_dim[0]};
}

Value list_of(Lowering& op, DimsRef numbers, DimsRef shape, Type element) {
  if (llvm::all_equal(numbers)) return op.full(shape, element, static_cast<double>(numbers[0]));
  return op.integer_constant(RankedTensorType::get(shape, element), numbers);
}

// With at least 32 bits, and with a dimension for each index's parts. Indices of no parts become zeros.
Value indices_of(Lowering& op, Numbers& numbers) {
  Dims shape(shape_of(op.op->getOperand(1)));
  if (numbers.vector_dim == std::ssize(shape)) shape.push_back(1);
  if (op.in[1])
    return op.reshape(element_of(op.in[1]).getIntOrFloatBitWidth() < 32 ? op.typecast(op.in[1], op.i32()) : op.in[1],
                      shape);
  const Dims free = other_axes(rank_of(op.in[0]), numbers.batching);
  if (free.empty()) throw Refusal("it indexes no dimension");
  numbers.indexed = {free[0]};
  shape[numbers.vector_dim] = 1;
  return op.full(shape, op.i32(), 0);
}

// The indices themselves, if they are constants within range.
Value clamped(Lowering& op, Value indices, const Numbers& numbers, DimsRef sizes) {
  const Dims limits =
      llvm::map_to_vector<kMaxRank>(numbers.indexed, [&](int64_t dim) { return shape_of(op.in[0])[dim] - sizes[dim]; });
  const std::optional<int64_t> same = op.known(indices);
  if (same && *same >= 0 && *same <= std::ranges::min(limits)) return indices;
  if (llvm::all_equal(limits)) return op.clamp(indices, 0, static_cast<double>(limits[0]));
  Dims shape(rank_of(indices), 1);
  shape[numbers.vector_dim] = std::ssize(limits);
  return op.apply("minimum", {op.apply("maximum", indices, 0), list_of(op, limits, shape, element_of(indices))});
}

Value gather(Lowering& op) {
  if (!op.in[0]) throw Refusal("it reads from a tensor without elements");
  if (rank_of(op.in[0]) == 0) return op.broadcast(op.in[0], op.result().getShape());
  Numbers numbers = numbers_of(op.op, "dimension_numbers",
                               {"offset_dims", "collapsed_slice_dims", "operand_batching_dims",
                                "start_indices_batching_dims", "start_index_map"});
  Dims sizes = integers(op.op, "slice_sizes");
  for (int64_t& size : sizes) size = std::max<int64_t>(size, 1);
  const Value indices = clamped(op, indices_of(op, numbers), numbers, sizes);
  return op.make<ttir::GatherOp>(op.result(), op.in[0], indices, sizes, numbers.offsets, numbers.collapsed,
                                 numbers.batching, numbers.index_batching, numbers.indexed, numbers.vector_dim);
}

Value write_slices(Lowering& op, Value into, Value indices, Value updates, const Numbers& numbers, StringRef reduce) {
  return op.make<ttir::ScatterSlicesOp>(into.getType(), into, indices, updates,
                                        reduce.empty() ? nullptr : op.builder().getStringAttr(reduce), numbers.offsets,
                                        numbers.collapsed, numbers.batching, numbers.index_batching, numbers.indexed,
                                        numbers.vector_dim);
}

// "add", "multiply", "maximum" or "minimum", or empty where it overwrites. A subtraction negates the updates.
StringRef scatter_function(Lowering& op) {
  mlir::Block& body = op.op->getRegion(0).front();
  if (body.back().getOperand(0) == body.getArgument(1)) return "";
  const StringRef function = combiner(op.op->getRegion(0));
  if (function == "subtract" && body.front().getOperand(0) == body.getArgument(0)) {
    op.in[2] = op.apply("neg", op.in[2]);
    return "add";
  }
  if (op.element().isInteger(1) && llvm::is_contained({"add", "or", "and"}, function))
    return function == "and" ? "minimum" : "maximum";
  if (llvm::is_contained({"add", "multiply", "maximum", "minimum"}, function)) return function;
  throw Refusal("it is modelled only where it overwrites, adds, subtracts, multiplies, or takes a maximum or minimum");
}

Value scatter(Lowering& op) {
  if (op.in.size() != 3) throw Refusal("it is modelled only for one operand");
  if (!op.in[2]) return op.in[0];
  const StringRef function = scatter_function(op);
  const Value operand = op.in[0];
  if (rank_of(operand) == 0 && rank_of(op.in[2]) == 0)
    return function.empty() ? op.in[2] : op.apply(function, {operand, op.in[2]});
  Numbers numbers = numbers_of(op.op, "scatter_dimension_numbers",
                               {"update_window_dims", "inserted_window_dims", "input_batching_dims",
                                "scatter_indices_batching_dims", "scatter_dims_to_operand_dims"});
  Dims sizes(rank_of(operand), 1);
  for (auto [dim, place] :
       llvm::zip_equal(other_axes(rank_of(operand), join({numbers.collapsed, numbers.batching})), numbers.offsets))
    sizes[dim] = shape_of(op.in[2])[place];
  const Value given = indices_of(op, numbers);
  const Value indices = clamped(op, given, numbers, sizes);
  const StringRef reduce = llvm::StringSwitch<StringRef>(function)
                               .Case("add", "sum")
                               .Case("multiply", "prod")
                               .Default(function.take_front(3));
  if (indices == given) return write_slices(op, operand, indices, op.in[2], numbers, reduce);

  Dims shape(shape_of(indices));
  shape[numbers.vector_dim] = 1;
  const Value fits = op.make<ttir::MinOp>(RankedTensorType::get(shape, op.truth()), op.test("eq", indices, given),
                                          op.builder().getDenseI64ArrayAttr(numbers.vector_dim), true);
  if (!function.empty()) {
    Dims spread(shape_of(op.in[2]));
    for (const int64_t dim : numbers.offsets) spread[dim] = 1;
    const Value updates = op.where(op.reshape(fits, spread), op.in[2], *identity_of(function, op.element()));
    return write_slices(op, operand, indices, updates, numbers, reduce);
  }
  // An update that is out of range goes to a margin, which is then cut off.
  const int64_t dim = numbers.indexed[0];
  const Dims none(rank_of(operand), 0);
  Dims margin = none;
  margin[dim] = sizes[dim];
  Dims outside(numbers.indexed.size(), 0);
  outside[0] = shape_of(operand)[dim];
  shape.assign(shape.size(), 1);
  shape[numbers.vector_dim] = std::ssize(outside);
  const Value places = op.where(fits, indices, list_of(op, outside, shape, element_of(indices)));
  const Value written =
      write_slices(op, op.pad(operand, op.scalar(operand, 0), none, margin, none), places, op.in[2], numbers, "");
  return op.slice(written, dim, {0, outside[0]});
}

// Where a box of `sizes` starts in the first operand.
struct Corner {
  Corner(Lowering& op, DimsRef sizes, ValueRange starts) {
    for (auto [start, size, whole] : llvm::zip_equal(starts, sizes, shape_of(op.in[0]))) {
      const std::optional<int64_t> number = size == whole ? 0 : op.known(start);
      is_known &= number.has_value();
      ranges.push_back({std::clamp<int64_t>(number.value_or(0), 0, whole - size), size});
      parts.push_back(
          number ? op.full(1, op.i32(), static_cast<double>(ranges.back().first))
                 : op.reshape(op.typecast(op.clamp(start, 0, static_cast<double>(whole - size)), op.i32()), 1));
    }
  }

  bool is_known = true;
  SmallVector<Range> ranges;
  Values parts;  // Each of one element.
};

Value dynamic_slice(Lowering& op) {
  const DimsRef sizes = op.result().getShape();
  const Corner corner(op, sizes, ValueRange(op.in).drop_front());
  if (corner.is_known) return op.slice(op.in[0], corner.ranges);
  const Value begins = op.concat(corner.parts, 0);
  const Value ends = op.apply("add", {begins, list_of(op, sizes, std::ssize(sizes), op.i32())});
  return op.make<ttir::SliceDynamicOp>(op.result(), op.in[0], begins, ends, nullptr);
}

// The update between what lies before and after it, along one dimension after another.
Value spliced(Lowering& op, Value update, SmallVector<Range> ranges) {
  for (auto [dim, whole] : llvm::enumerate(shape_of(op.in[0]))) {
    const Range own = ranges[dim];
    const auto beside = [&](Range range) {
      ranges[dim] = range;
      return op.slice(op.in[0], ranges);
    };
    Values parts = {update};
    if (own.first > 0) parts.insert(parts.begin(), beside({0, own.first}));
    if (own.first + own.count < whole) parts.push_back(beside({own.first + own.count, whole - own.first - own.count}));
    update = op.concat(parts, static_cast<int64_t>(dim));
    ranges[dim] = {0, whole};
  }
  return update;
}

Value dynamic_update_slice(Lowering& op) {
  if (!op.in[1]) return op.in[0];
  const Corner corner(op, shape_of(op.in[1]), ValueRange(op.in).drop_front(2));
  if (corner.is_known) return spliced(op, op.in[1], corner.ranges);
  Numbers numbers{.offsets = other_axes(rank_of(op.in[0]))};
  Values parts;
  for (const int64_t dim : numbers.offsets) {
    if (shape_of(op.in[1])[dim] == shape_of(op.in[0])[dim]) continue;
    numbers.indexed.push_back(dim);
    parts.push_back(corner.parts[dim]);
  }
  return write_slices(op, op.in[0], op.concat(parts, 0), op.in[1], numbers, "");
}

}  // namespace

void add_indexing(RuleTable& rules) {
  rules.add("dynamic_slice", dynamic_slice);
  rules.add("dynamic_update_slice", dynamic_update_slice);
  rules.add("gather", gather);
  rules.add("scatter", scatter);
}

}  // namespace tensim::compiler::stablehlo
