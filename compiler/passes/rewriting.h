// What the passes share: a builder that works out result types, and a short way to write MLIR rewrite patterns.
#pragma once

#include <mlir/IR/PatternMatch.h>

#include "compiler/dialects/dialects.h"

namespace tensim::compiler {

// Makes TTIR ops at one location. An op that would change nothing is not made.
class GraphBuilder {
 public:
  GraphBuilder(mlir::OpBuilder& builder, Location location) : builder_(&builder), location_(location) {}

  template <typename Op, typename... Arguments>
  Op make(Type result, Arguments&&... arguments) {
    return Op::create(*builder_, location_, result, std::forward<Arguments>(arguments)...);
  }

  // An op like `op`, with other operands and another shape of result.
  Value remake(Operation* op, ValueRange operands, DimsRef shape);

  // The same for an op whose row has a `shape`, which gives that of the result.
  template <typename Op, typename... Arguments>
  Value infer(Type element, Arguments&&... arguments) {
    Op op = make<Op>(RankedTensorType::get({}, element), std::forward<Arguments>(arguments)...);
    op.getResult().setType(RankedTensorType::get(op.infer_shape(), element));
    return op;
  }

  // The op again with a result of this element type, which is then cast to the old one.
  Value returning(Operation* op, ValueRange operands, Type element);
  // The op again on bfloat16 in place of float32. Null if it has no such operand.
  Value in_bfloat16(Operation* op);

  // The result has the element type of `a`.
  template <typename Op>
  Value binary(Value a, Value b) {
    return make<Op>(type_of(a).clone(*broadcast_shape(shape_of(a), shape_of(b))), a, b);
  }

  Value reshape(Value input, DimsRef shape);
  Value permute(Value input, DimsRef order);
  Value broadcast(Value input, DimsRef shape);
  Value typecast(Value input, Type element);
  // Steps must be positive.
  Value slice(Value input, ArrayRef<Range> ranges);
  Value slice(Value input, int64_t dim, Range range);
  Value concat(ValueRange inputs, int64_t dim);
  // Adds zeros after the last of four dimensions.
  Value widened(Value tensor, int64_t width);
  Value full(DimsRef shape, Type element, double value);
  // One value, in a shape that broadcasts against `like`.
  Value scalar(Value like, double value);
  // Integers that the graph states, as many as `type` holds.
  Value integer_constant(RankedTensorType type, DimsRef values);
  Value arange(Range range, Type element);

  [[nodiscard]] Type unsigned_type(unsigned bits = 32) const { return builder_->getIntegerType(bits, false); }
  [[nodiscard]] mlir::OpBuilder& builder() const { return *builder_; }
  [[nodiscard]] Location location() const { return location_; }

 private:
  mlir::OpBuilder* builder_;
  Location location_;
};

// A rule gives what replaces an op's results, or null, having made nothing, to leave the op alone.
using UntypedRule = std::function<Replacement(Operation*, GraphBuilder&)>;
void add_untyped_rule(mlir::RewritePatternSet& patterns, UntypedRule rule);

// Op is an op class or an interface.
template <typename Op>
void add_rule(mlir::RewritePatternSet& patterns, Value (*rule)(Op, GraphBuilder&)) {
  add_untyped_rule(patterns, [rule](Operation* op, GraphBuilder& graph) -> Value {
    const auto typed = dyn_cast<Op>(op);
    return typed ? rule(typed, graph) : nullptr;
  });
}

// The rules of one pass.
class Rules {
 public:
  explicit Rules(FuncOp function) : function_(function), patterns_(function.getContext()) {}

  template <typename Op>
  Rules& add(Value (*rule)(Op, GraphBuilder&)) {
    add_rule(patterns_, rule);
    return *this;
  }
  Rules& add_untyped(UntypedRule rule);
  // Each op's own, from its row.
  Rules& add_decompositions(DecomposedIn pass);
  // TTIR's folders and canonicalization patterns run among the rules, and merge the reshapes and casts that they leave.
  Rules& with_canonicalization();

  [[nodiscard]] mlir::RewritePatternSet& patterns() { return patterns_; }

  // Rewrites until no rule applies. Dead ops go too.
  LogicalResult apply();

 private:
  FuncOp function_;
  mlir::RewritePatternSet patterns_;
  bool folds_ = false;
};

// After the types of arguments or results have changed.
void update_signature(FuncOp function);

}  // namespace tensim::compiler
