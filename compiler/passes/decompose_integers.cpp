// Rewrites the ops that TTNN has no call for on int32 or uint32 as those it has, with the same values.
#include "compiler/passes/arithmetic.h"
#include "compiler/passes/passes.h"

namespace tensim::compiler {
namespace {

using namespace ttir;

bool is_integer(Value value) { return element_of(value).isInteger(); }
Type unsigned_type(GraphBuilder& graph) { return graph.builder().getIntegerType(32, /*isSigned=*/false); }

// The op again, with every operand of this element type.
Value with_operands_as(Operation* op, GraphBuilder& graph, Type element) {
  SmallVector<Value> operands;
  for (const Value operand : op->getOperands()) operands.push_back(graph.typecast(operand, element));
  return graph.remake(op, operands, shape_of(op->getResult(0)));
}

Value in_float32(Operation* op, GraphBuilder& graph) {
  const Type f32 = graph.builder().getF32Type();
  Value result = with_operands_as(op, graph, f32);
  result.setType(type_of(result).clone(f32));
  return graph.typecast(result, element_of(op->getResult(0)));
}

// A float has an integer's sign, and rounding leaves an integer as it is.
Value function_of_integers(ElementwiseOp op, GraphBuilder& graph) {
  const Value input = op->getOperand(0);
  if (op->getNumOperands() != 1 || !is_integer(input) ||
      isa<TypecastOp, AbsOp, NegOp, SquareOp, ReluOp, Relu6Op, ClampOp, BitwiseNotOp, LogicalNotOp>(*op)) {
    return nullptr;
  }
  return isa<FloorOp, CeilOp, RoundOp, TruncOp>(*op) ? graph.typecast(input, element_of(op->getResult(0)))
                                                     : in_float32(op, graph);
}

// Integers mix with no other format.
Value match_operands(ElementwiseOp op, GraphBuilder& graph) {
  if (op->getNumOperands() != 2 || llvm::none_of(op->getOperands(), is_integer)) return nullptr;
  const Type first = element_of(op->getOperand(0));
  const Type result = element_of(op->getResult(0));
  const bool all_integers = llvm::all_of(op->getOperands(), is_integer);
  const bool gives_fraction = isa<Atan2Op>(*op) || (isa<DivideOp, PowerOp>(*op) && !result.isInteger());
  if (!all_integers || gives_fraction) return in_float32(op, graph);
  return first == element_of(op->getOperand(1)) ? nullptr
                                                : with_operands_as(op, graph, result.isInteger() ? result : first);
}

// Half of `a` fits a signed division, whose result is then at most 1 too small.
Value divide_unsigned(GraphBuilder& graph, Value a, Value b) {
  const Type i32 = graph.builder().getI32Type();
  const Value half = graph.typecast(with_number<LogicalShiftRightOp>(graph, a, 1), i32);
  Value quotient = graph.typecast(graph.binary<DivideOp>(half, graph.typecast(b, i32)), element_of(a));
  const Value two_if_signed = with_number<MultiplyOp>(graph, with_number<LessEqualOp>(graph, b, INT32_MAX), 2);
  quotient = graph.binary<MultiplyOp>(quotient, two_if_signed);
  const Value rest = graph.binary<SubtractOp>(a, graph.binary<MultiplyOp>(quotient, b));
  return graph.binary<AddOp>(quotient, graph.binary<GreaterEqualOp>(rest, b));
}

Value function_of_unsigned(ElementwiseOp op, GraphBuilder& graph) {
  const auto is_unsigned = [](Value value) { return element_of(value).isUnsignedInteger(); };
  if (!isa<NegOp, ClampOp, DivideOp, FmodOp>(*op) || !llvm::all_of(op->getOperands(), is_unsigned) ||
      !is_integer(op->getResult(0))) {
    return nullptr;
  }
  const Value a = op->getOperand(0);
  Value result;
  if (auto clamp = dyn_cast<ClampOp>(*op)) {
    result = with_number<MaximumOp>(graph, a, std::max(clamp.getMin(), 0.0));
    result = with_number<MinimumOp>(graph, result, std::max(clamp.getMax(), 0.0));
  } else if (isa<NegOp>(*op)) {
    result = overflowing_as(op, graph.binary<SubtractOp>(graph.scalar(a, 0), a));
  } else {
    const Value b = op->getOperand(1);
    result = isa<FmodOp>(*op) ? graph.binary<RemainderOp>(a, b) : divide_unsigned(graph, a, b);
  }
  return graph.typecast(result, element_of(op->getResult(0)));
}

// Every product of two elements, and their sums over K. K goes in pieces, so that the products fit in memory.
template <typename Op>
Value multiply_integers(Op op, GraphBuilder& graph) {
  constexpr int64_t kProductsAtOnce = 1 << 24;
  constexpr int64_t kMostPieces = 1024;
  if (llvm::none_of(op->getOperands(), is_integer)) return nullptr;
  const Type element = element_of(op);
  if (!element.isInteger()) return with_operands_as(op, graph, element);
  const auto batched = [&](Value matrices) {
    const DimsRef shape = shape_of(matrices);
    return graph.reshape(graph.typecast(matrices, element), join({volume(shape.drop_back(2)), shape.take_back(2)}));
  };
  const Value a = graph.permute(batched(op.getA()), {0, 2, 1});
  const Value b = batched(op.getB());
  const int64_t k = shape_of(b)[1];
  const Dims shape = {std::max(shape_of(a)[0], shape_of(b)[0]), 1, shape_of(a)[2], shape_of(b)[2]};
  const int64_t piece = std::max(kProductsAtOnce / tiled_volume(shape), (k + kMostPieces - 1) / kMostPieces);
  Value total;
  for (int64_t first = 0; first < k; first += piece) {
    const Range range{first, std::min(piece, k - first)};
    const Value columns = graph.reshape(graph.slice(a, 1, range), {shape_of(a)[0], range.count, shape[2], 1});
    const Value rows = graph.reshape(graph.slice(b, 1, range), {shape_of(b)[0], range.count, 1, shape[3]});
    Value sum = overflowing_as(op, graph.binary<MultiplyOp>(columns, rows));
    if (range.count > 1) {
      sum = overflowing_as(
          op, graph.make<SumOp>(op.getType().clone(shape), sum, graph.builder().getDenseI64ArrayAttr(1), true));
    }
    total = total ? overflowing_as(op, graph.binary<AddOp>(total, sum)) : sum;
  }
  total = graph.reshape(total, shape_of(op));
  if (op->getNumOperands() == 2) return total;
  return overflowing_as(op, graph.binary<AddOp>(total, graph.typecast(op->getOperand(2), element)));
}

Value mean_of_integers(MeanOp op, GraphBuilder& graph) {
  if (!is_integer(op.getInput())) return nullptr;
  if (!is_integer(op)) return in_float32(op, graph);
  const Value sum = graph.make<SumOp>(op.getType(), op.getInput(), op.getDimArgAttr(), op.getKeepDimAttr());
  const int64_t count = volume(shape_of(op.getInput())) / volume(shape_of(op));
  return with_number<DivideOp>(graph, sum, static_cast<double>(count));
}

// One half times the other, until one element is left.
Value product_of_integers(ProductOp op, GraphBuilder& graph) {
  if (!is_integer(op.getInput())) return nullptr;
  if (!is_integer(op)) return in_float32(op, graph);
  Value rest = graph.typecast(op.getInput(), element_of(op));
  for (const int64_t dim : reduced_axes(op.getDimArg(), rank_of(rest))) {
    while (shape_of(rest)[dim] > 1) {
      const int64_t size = shape_of(rest)[dim];
      const Value near = graph.slice(rest, dim, {0, size / 2});
      const Value pairs =
          overflowing_as(op, graph.binary<MultiplyOp>(near, graph.slice(rest, dim, {size / 2, size / 2})));
      rest = size % 2 == 0 ? pairs : graph.concat({pairs, graph.slice(rest, dim, {size - 1, 1})}, dim);
    }
  }
  return graph.reshape(rest, shape_of(op));
}

// Of integers, ttnn.argmax takes the last dimension or all.
Value argmax_along_rows(ArgMaxOp op, GraphBuilder& graph) {
  const int64_t rank = rank_of(op.getInput());
  const Dims axes = reduced_axes(op.getDimArg(), rank);
  if (!is_integer(op.getInput()) || axes.size() != 1 || axes[0] == rank - 1) return nullptr;
  const Value rows = graph.permute(op.getInput(), join({other_axes(rank, axes), axes}));
  const Value found = graph.make<ArgMaxOp>(op.getType().clone(shape_of(rows).drop_back()), rows,
                                           graph.builder().getDenseI64ArrayAttr(rank - 1), false);
  return graph.reshape(found, shape_of(op));
}

Value gathered(GraphBuilder& graph, Value from, Value places, int64_t dim) {
  return graph.make<GatherDimOp>(type_of(places).clone(element_of(from)), from, places, dim);
}

// Equal keys keep their order.
Value sorting_order(GraphBuilder& graph, Value keys, int64_t dim, bool descending) {
  const Type places = type_of(keys).clone(unsigned_type(graph));
  return SortOp::create(graph.builder(), graph.location(), keys.getType(), places, keys, dim, descending).getIndices();
}

// By the low 16 bits and then by the high ones, since float32 holds either half exactly.
template <typename Op>
LogicalResult sort_integers(Op op, mlir::PatternRewriter& rewriter) {
  const Value input = op.getInput();
  if (!is_integer(input)) return failure();
  GraphBuilder graph(rewriter, op.getLoc());
  const int64_t dim = axis(op.getDim(), rank_of(input));
  const auto order_by = [&](Value half) {
    const Value keys = graph.typecast(half, rewriter.getF32Type());
    if constexpr (std::is_same_v<Op, TopKOp>) {
      return sorting_order(graph, keys, dim, op.getLargest());
    } else {
      return sorting_order(graph, keys, dim, op.getDescending());
    }
  };
  const Value by_low = order_by(with_number<BitwiseAndOp>(graph, input, 0xFFFF));
  const Value partly = gathered(graph, input, by_low, dim);
  const Value high = element_of(input).isUnsignedInteger() ? with_number<LogicalShiftRightOp>(graph, partly, 16)
                                                           : with_number<ShiftRightOp>(graph, partly, 16);
  const Value by_high = graph.slice(order_by(high), dim, {0, shape_of(op.getValues())[dim]});
  const Value values = graph.typecast(gathered(graph, partly, by_high, dim), element_of(op.getValues()));
  rewriter.replaceOp(op, {values, graph.typecast(gathered(graph, by_low, by_high, dim), element_of(op.getIndices()))});
  return success();
}

// ttnn.scatter has no maximum or minimum, of any type. It writes in order, so a sorted source leaves its extreme.
Value scatter_extremes(ScatterOp op, GraphBuilder& graph) {
  const bool smallest = op.getReduce() == "min";
  if (!smallest && op.getReduce() != "max") return nullptr;
  const int64_t dim = axis(op.getDim(), rank_of(op));
  const Value source = op.getSource();
  // Sorted upwards, a NaN comes last.
  const Value keys = !smallest            ? source
                     : is_integer(source) ? unary<BitwiseNotOp>(graph, source)
                                          : unary<NegOp>(graph, source);
  const Value order = sorting_order(graph, keys, dim, false);
  const Value indices = gathered(graph, op.getIndices(), order, dim);
  const Value written = graph.make<ScatterOp>(op.getType(), op.getInput(), indices, gathered(graph, source, order, dim),
                                              dim, mlir::StringAttr());
  return smallest ? graph.binary<MinimumOp>(written, op.getInput()) : graph.binary<MaximumOp>(written, op.getInput());
}

}  // namespace

LogicalResult decompose_integers(FuncOp function, const Target& /*target*/) {
  Rules rules(function);
  rules.patterns().add(sort_integers<SortOp>).add(sort_integers<TopKOp>);
  return rules.add(function_of_integers)
      .add(match_operands)
      .add(function_of_unsigned)
      .add(multiply_integers<MatmulOp>)
      .add(multiply_integers<LinearOp>)
      .add(mean_of_integers)
      .add(product_of_integers)
      .add(argmax_along_rows)
      .add(scatter_extremes)
      .apply();
}

}  // namespace tensim::compiler
