// What the passes that care for values share: short ways to write arithmetic, and the marks that they leave on ops.
#pragma once

#include "compiler/passes/rewriting.h"

namespace tensim::compiler {

// A bool on an integer op: whether the graph gave its result 64 bits, so that an overflow is an error and does not
// wrap. Without it, a signed result is taken to have had them if any in the graph had.
inline constexpr llvm::StringLiteral kHas64Bits = "ttir.has_64_bits";
// Gives the op that made `value` the mark of `op`.
Value overflowing_as(Operation* op, Value value);

// On a pool or a lookup of float32 that may not go through bf16.
inline constexpr llvm::StringLiteral kExact = "ttir.exact";
// Integers never may.
bool must_be_exact(Operation* op);

// A matmul, a convolution or attention, in TTIR.
bool is_product(Operation* op);
bool is_max_pool(Operation* op);
// Whether each element of its first result is one of an operand's, or a number that the op states.
bool only_selects(Operation* op);
bool is_comparison(Operation* op);

// The number in a tensor of one value, if the graph states it.
std::optional<double> stated_number(Value value);

// Each of these has the element type of `a`. So a comparison gives zeros and ones of that type.
template <typename Op>
Value unary(GraphBuilder& graph, Value a) {
  return graph.make<Op>(a.getType(), a);
}
template <typename Op>
Value with_number(GraphBuilder& graph, Value a, double b) {
  return graph.binary<Op>(a, graph.scalar(a, b));
}
Value choose(GraphBuilder& graph, Value condition, Value a, Value b);

}  // namespace tensim::compiler
