// The elementwise functions that are no single call, for every front end. Those of floats work in float32, so that the
// result is rounded once, and in forms that neither cancel nor overflow.
#include <cmath>

#include "compiler/passes/arithmetic.h"
#include "compiler/passes/passes.h"

namespace tensim::compiler {
namespace {

using namespace ttir;

Value in_float32(GraphBuilder& graph, Value value) { return graph.typecast(value, graph.builder().getF32Type()); }

Value selu(SeluOp op, GraphBuilder& graph) {
  const Value x = in_float32(graph, op.getInput());
  const Value unscaled = graph.make<EluOp>(x.getType(), x, op.getAlpha());
  return graph.typecast(with_number<MultiplyOp>(graph, unscaled, op.getScale()), element_of(op));
}

// ttnn.hypot squares its operands, which overflows from 2e19.
Value hypotenuse(HypotOp op, GraphBuilder& graph) {
  const Value a = unary<AbsOp>(graph, in_float32(graph, op.getLhs()));
  const Value b = unary<AbsOp>(graph, in_float32(graph, op.getRhs()));
  const Value longer = graph.binary<MaximumOp>(a, b);
  const Value ratio = graph.binary<DivideOp>(graph.binary<MinimumOp>(a, b), longer);
  const Value factor = unary<SqrtOp>(graph, with_number<AddOp>(graph, unary<SquareOp>(graph, ratio), 1));
  const Value usual = graph.binary<MultiplyOp>(longer, factor);
  const Value finite = choose(graph, with_number<EqualOp>(graph, longer, 0), longer, usual);
  const Value a_is_infinite = with_number<EqualOp>(graph, a, INFINITY);
  const Value is_infinite = graph.binary<LogicalOrOp>(a_is_infinite, with_number<EqualOp>(graph, b, INFINITY));
  return graph.typecast(choose(graph, is_infinite, graph.scalar(finite, INFINITY), finite), element_of(op));
}

Value floor_divide_integers(GraphBuilder& graph, Value a, Value b) {
  const Value towards_zero = graph.binary<DivideOp>(a, b);
  if (element_of(a).isUnsignedInteger()) return towards_zero;
  const Value rest = graph.binary<FmodOp>(a, b);
  const Value went_up = stated_number(b) > 0 ? with_number<LessOp>(graph, rest, 0)
                                             : graph.binary<NotEqualOp>(rest, graph.binary<RemainderOp>(a, b));
  return graph.binary<SubtractOp>(towards_zero, went_up);
}

// From the remainder, as Python does. 1 / 0.1 rounds up to 10, where 0.1 fits only 9 times.
Value floor_divide(FloorDivideOp op, GraphBuilder& graph) {
  const Type element = element_of(op);
  if (element.isInteger())
    return floor_divide_integers(graph, graph.typecast(op.getLhs(), element), graph.typecast(op.getRhs(), element));
  const Value a = in_float32(graph, op.getLhs());
  const Value b = in_float32(graph, op.getRhs());
  const Value rest = graph.binary<FmodOp>(a, b);
  const Value towards_zero = unary<RoundOp>(graph, graph.binary<DivideOp>(graph.binary<SubtractOp>(a, rest), b));
  const Value went_up = with_number<LessOp>(graph, graph.binary<MultiplyOp>(rest, unary<SignOp>(graph, b)), 0);
  const Value whole = graph.binary<SubtractOp>(towards_zero, went_up);
  if (stated_number(op.getRhs()).value_or(0) != 0) return graph.typecast(whole, element);
  const Value by_zero = graph.binary<DivideOp>(a, b);
  return graph.typecast(choose(graph, with_number<EqualOp>(graph, b, 0), by_zero, whole), element);
}

// TTNN raises integers only to a fixed power that is not negative. The others go by repeated squaring.
Value integer_power(PowerOp op, GraphBuilder& graph) {
  const Type element = element_of(op);
  if (!element.isInteger() || !element_of(op.getRhs()).isInteger() || stated_number(op.getRhs()) >= 0) return nullptr;
  Value base = graph.typecast(op.getLhs(), element);
  Value exponent = graph.typecast(op.getRhs(), element);
  const Value one = graph.scalar(op, 1);
  if (!element.isUnsignedInteger()) {
    const Value is_large = with_number<NotEqualOp>(graph, unary<AbsOp>(graph, base), 1);
    const Value vanishes = graph.binary<LogicalAndOp>(with_number<LessOp>(graph, exponent, 0), is_large);
    base = choose(graph, vanishes, graph.scalar(base, 0), base);
    exponent = unary<AbsOp>(graph, exponent);
  }
  unsigned bits = element.getIntOrFloatBitWidth();
  if (bits == 64) {
    // A larger power overflows, unless its base is -1, 0 or 1. For those it matters only whether it is odd.
    const Value is_odd = with_number<BitwiseAndOp>(graph, exponent, 1);
    exponent = graph.binary<MinimumOp>(exponent, with_number<AddOp>(graph, is_odd, 32));
    bits = 6;
  }
  Value power = choose(graph, with_number<BitwiseAndOp>(graph, exponent, 1), base, one);
  for (unsigned bit = 1; bit < bits; ++bit) {
    exponent = with_number<ShiftRightOp>(graph, exponent, 1);
    // A square that is not needed must not overflow.
    base = unary<SquareOp>(graph, choose(graph, exponent, base, one));
    power = graph.binary<MultiplyOp>(power, choose(graph, with_number<BitwiseAndOp>(graph, exponent, 1), base, one));
  }
  return power;
}

}  // namespace

LogicalResult decompose_functions(FuncOp function, const Target& /*target*/) {
  return Rules(function).add(selu).add(hypotenuse).add(floor_divide).add(integer_power).apply();
}

}  // namespace tensim::compiler
