// sort and top_k.
#include "compiler/import/stablehlo/lowering.h"

namespace tensim::compiler::stablehlo {
namespace {

struct SortKey {
  unsigned operand = 0;
  bool descending = false;
};

// The argument behind a value, past the selects with which JAX makes all zeros alike, and all NaNs.
BlockArgument argument_behind(Value value) {
  while (is(value.getDefiningOp(), "select") && is(value.getDefiningOp()->getOperand(1).getDefiningOp(), "constant"))
    value = value.getDefiningOp()->getOperand(2);
  return dyn_cast<BlockArgument>(value);
}

// The comparator must be a < b, or a < b || (a == b && the same for the next key). The first key counts most.
SmallVector<SortKey> keys_of(mlir::Block& body) {
  SmallVector<SortKey> keys;
  for (Operation* rest = body.back().getOperand(0).getDefiningOp(); rest != nullptr;) {
    Operation* compare = is(rest, "or") ? rest->getOperand(0).getDefiningOp() : rest;
    if (!is(compare, "compare") || !llvm::is_contained({"LT", "GT"}, direction(compare))) break;
    const BlockArgument a = argument_behind(compare->getOperand(0));
    const BlockArgument b = argument_behind(compare->getOperand(1));
    if (!a || !b || a.getOwner() != &body || b.getOwner() != &body || (a.getArgNumber() ^ b.getArgNumber()) != 1) break;
    keys.push_back({a.getArgNumber() / 2, (direction(compare) == "GT") == (a.getArgNumber() % 2 == 0)});
    if (compare == rest) return keys;
    Operation* tie = rest->getOperand(1).getDefiningOp();
    rest = is(tie, "and") ? tie->getOperand(1).getDefiningOp() : nullptr;
  }
  throw Refusal("its comparator does more than order the operands, one after another");
}

// By each key in turn, from the one that counts least.
Values sort(Lowering& op) {
  Values values = op.in;
  const int64_t dim = axis(integer(op.op, "dimension", -1), rank_of(values[0]));
  const SmallVector<SortKey> keys = keys_of(op.op->getRegion(0).front());
  for (const auto [operand, descending] : llvm::reverse(keys)) {
    const Value key = values[operand];
    auto sorted = ttir::SortOp::create(op.builder(), op.location(), key.getType(), type_of(key).clone(op.i32()), key,
                                       dim, descending);
    for (Value& value : values)
      value = value == key ? sorted.getValues()
                           : op.make<ttir::GatherDimOp>(value.getType(), value, sorted.getIndices(), dim).getResult();
  }
  return values;
}

Values top_k(Lowering& op) {
  auto found = ttir::TopKOp::create(op.builder(), op.location(), op.result(0), op.result(1), op.in[0],
                                    op.result().getShape().back(), int64_t{-1}, true);
  return {found.getValues(), found.getIndices()};
}

}  // namespace

void add_sorts(RuleTable& rules) {
  rules.add("sort", sort);
  rules.add("chlo.top_k", top_k);
  rules.add("mhlo.topk", top_k);
}

}  // namespace tensim::compiler::stablehlo
