// What the conversion of each family of ops is written with.
#pragma once

#include <llvm/ADT/StringMap.h>

#include "compiler/import/stablehlo/source_op.h"
#include "compiler/passes/rewriting.h"

namespace tensim::compiler::stablehlo {

// Null stands for a tensor without elements, which the device cannot hold.
using Values = SmallVector<Value>;

// One op on its way to TTIR. An elementwise op takes its shape from its operands and not from its own type, so the
// region of a reduction, which is written for scalars, runs on whole tensors.
class Lowering : public GraphBuilder {
 public:
  struct Context {
    std::function<Values(mlir::Region&, ValueRange)> run;
    // The value of a tensor of one integer, if it follows from constants.
    std::function<std::optional<int64_t>(Value)> known;
    bool is_nested = false;
  };
  Lowering(const GraphBuilder& graph, Operation* source, Values operands, Context context)
      : GraphBuilder(graph),
        op(source),
        in(std::move(operands)),
        run(std::move(context.run)),
        known(std::move(context.known)),
        is_nested(context.is_nested) {}

  [[nodiscard]] RankedTensorType result(unsigned index = 0) const { return type_of(op->getResult(index)); }
  [[nodiscard]] Type element() const { return result().getElementType(); }
  Type truth() { return builder().getI1Type(); }
  Type i32() { return builder().getI32Type(); }
  Type u32() { return builder().getIntegerType(32, /*isSigned=*/false); }

  // The elementwise op ttir.`name`, whose result has the last operand's element type unless one is given.
  Value apply(StringRef name, ValueRange operands, Type element = {});
  Value apply(StringRef name, Value a, double b) { return apply(name, {a, scalar(a, b)}); }
  Value test(StringRef name, Value a, Value b) { return apply(name, {a, b}, truth()); }
  Value test(StringRef name, Value a, double b) { return test(name, a, scalar(a, b)); }
  Value where(Value condition, Value a, Value b) { return apply("where", {condition, a, b}); }
  Value where(Value condition, Value a, double b) { return where(condition, a, scalar(a, b)); }
  Value clamp(Value value, double least, double most) {
    return make<ttir::ClampOp>(value.getType(), value, least, most);
  }
  Value reverse(Value value, DimsRef dims);
  // Leaves out dimensions of 1 beyond the fourth, which jax.vmap makes and which the fusions would not see through.
  Value transpose(Value value, DimsRef order);
  // Positions along one dimension, in a shape of `rank` that broadcasts.
  Value positions(int64_t count, int64_t dim, int64_t rank, Type element);

  // With StableHLO's rules for what does not fit.
  Value convert(Value value, Type element);
  // Each list has an entry for each dimension. The edges may be negative. `fill` is a scalar.
  Value pad(Value value, Value fill, DimsRef before, DimsRef after, DimsRef between);

  Operation* op;
  Values in;
  std::function<Values(mlir::Region&, ValueRange)> run;
  std::function<std::optional<int64_t>(Value)> known;
  bool is_nested;  // Within a shard_map or a reduction, whose tensors are not the program's whole ones.

 private:
  Value pad_edges(Value value, double fill, DimsRef before, DimsRef after);
  Value pad_with(Value value, double fill, DimsRef before, DimsRef after, DimsRef between);
};

// The number in a tensor of one value, if the graph states it.
std::optional<double> number_in(Value value);
// The value that leaves a sum, a maximum and so on unchanged. Unset for an unknown combiner.
std::optional<double> identity_of(StringRef combiner, Type element);
// The dimensions that are left without such ones. Those in `needed` stay.
Dims without_spare_ones(DimsRef shape, DimsRef needed = {});
// Every second entry of a list of pairs.
Dims of_pairs(DimsRef pairs, size_t which);
inline bool is_float(Type element) { return isa<mlir::FloatType>(element); }

class RuleTable {
 public:
  using Rule = std::function<Values(Lowering&)>;

  // A name without a dialect is StableHLO's. A rule gives a Value, or Values.
  template <typename Function>
  void add(StringRef name, Function function) {
    rules_[name.contains('.') ? name.str() : ("stablehlo." + name).str()] = [function](Lowering& op) {
      return Values{function(op)};
    };
  }
  [[nodiscard]] const llvm::StringMap<Rule>& all() const { return rules_; }

 private:
  llvm::StringMap<Rule> rules_;
};

// A file for each.
void add_elementwise(RuleTable& rules);
void add_bit_ops(RuleTable& rules);
void add_shape_ops(RuleTable& rules);
void add_products(RuleTable& rules);
void add_reductions(RuleTable& rules);
void add_sorts(RuleTable& rules);
void add_windows(RuleTable& rules);
void add_indexing(RuleTable& rules);
void add_composites(RuleTable& rules);
void add_collectives(RuleTable& rules);

}  // namespace tensim::compiler::stablehlo
