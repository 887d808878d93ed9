// What the fusions share: rules that have a name and leave a record, and ways to look through casts and reshapes.
#pragma once

#include "compiler/fusions/fusions.h"
#include "compiler/passes/rewriting.h"

namespace tensim::compiler {

// One attempt of one fusion. A rule builds nothing until it has called `allowed`.
class Fusion : public GraphBuilder {
 public:
  Fusion(const GraphBuilder& graph, StringRef name, Operation* root, const Target& target)
      : GraphBuilder(graph), name_(name), anchor_(root), target_(&target) {}

  // The op that the result is named after, and the record too. At first it is the root.
  void name_after(Operation* op) { anchor_ = op; }
  [[nodiscard]] Operation* anchor() const { return anchor_; }

  // False, with a record, if the user has switched the fusion off.
  bool allowed();
  // Records the reason, and gives null.
  Value refuse(const llvm::Twine& reason);
  void record_made() { record(""); }
  [[nodiscard]] const Target& target() const { return *target_; }

 private:
  void record(const std::string& refusal);

  StringRef name_;
  Operation* anchor_;
  const Target* target_;
};

// Whether the target's level makes the fusion of this name.
bool is_at_level(const Target& target, StringRef name);

class Fuser {
 public:
  Fuser(FuncOp function, const Target& target) : rules_(function), target_(&target) {}

  // A rule gives the value that replaces the op's result, or null.
  template <typename Op>
  Fuser& add(StringRef name, Value (*rule)(Op, Fusion&)) {
    if (!is_at_level(*target_, name)) return *this;
    rules_.add_untyped([name, rule, target = target_](Operation* op, GraphBuilder& graph) -> Value {
      const auto typed = dyn_cast<Op>(op);
      if (!typed || op->use_empty()) return nullptr;
      Fusion fusion(graph, name, op, *target);
      Operation* const before = op->getPrevNode();
      const Value result = rule(typed, fusion);
      if (result) finish(fusion, before, op);
      return result;
    });
    return *this;
  }

  Fuser& with_canonicalization() {
    rules_.with_canonicalization();
    return *this;
  }

  LogicalResult apply() { return rules_.apply(); }

 private:
  // Gives the ops between `before` and `root` the locations of those that they replace.
  static void finish(Fusion& fusion, Operation* before, Operation* root);

  Rules rules_;
  const Target* target_;
};

inline bool is_float(Value value) { return isa<mlir::FloatType>(element_of(value)); }

// Past casts between floats, and for `bare` past reshapes too.
Value uncast(Value value);
Value bare(Value value);
// Whether nothing else uses `value`, or any step between it and bare(value).
bool is_private(Value value);

// Whether the graph rounds `value` to bf16 before it computes with it, so that a fusion may round it too.
// It may go through ops that only move elements, and through those that `passes` accepts.
bool ends_in_bf16(Value value, llvm::function_ref<bool(Operation*)> passes = nullptr);
Type wider_element(Value a, Value b);
double rounded_to(Type element, double number);

std::optional<double> number_in(Value value);
// Whether it depends only on parameters and constants.
bool is_constant(Value value);
// Whether it has one element for each of the last dimension's.
bool is_row_of(Value row, Value matrix);

// The two operands of an Op that makes bare(value), both ways round. Empty if another op makes it.
template <typename Op>
SmallVector<std::pair<Value, Value>, 2> either_way(Value value) {
  auto op = bare(value).template getDefiningOp<Op>();
  if (!op) return {};
  return {{op.getLhs(), op.getRhs()}, {op.getRhs(), op.getLhs()}};
}

// The other operand and the factor, if `op` multiplies or divides by a number.
std::optional<std::pair<Value, double>> scaling(Operation* op);

// The tensor of shape `whole` that `value` is a Reduction of along `dim`, in a shape that broadcasts back. Along a
// dimension of 1, the reduction has been removed.
template <typename Reduction>
Value reduced_along(Value value, DimsRef whole, int64_t dim) {
  Dims kept(whole);
  kept[dim] = 1;
  if (volume(shape_of(value)) != volume(kept)) return nullptr;
  auto op = bare(value).template getDefiningOp<Reduction>();
  if (!op) return whole[dim] == 1 ? bare(value) : nullptr;
  return shape_of(op.getInput()) == whole && reduced_axes(op.getDimArg(), std::ssize(whole)) == Dims{dim}
             ? op.getInput()
             : nullptr;
}

// The dimension of `whole` along which `statistic` is broadcast, if there is just one. Otherwise the last.
std::optional<int64_t> spread_dim(Value statistic, Value whole);

}  // namespace tensim::compiler
