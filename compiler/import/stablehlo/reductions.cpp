// reduce: as one of TTNN's reductions where the region is one, and otherwise by halving.
#include <llvm/ADT/StringSwitch.h>

#include "compiler/import/stablehlo/lowering.h"

namespace tensim::compiler::stablehlo {
namespace {

Value reduced(Lowering& op, StringRef name, Value input, DimsRef dims, Type element) {
  const Type type = RankedTensorType::get(pick(shape_of(input), other_axes(rank_of(input), dims)), element);
  const mlir::NamedAttribute which("dim_arg", op.builder().getDenseI64ArrayAttr(dims));
  return op.builder()
      .create(op.location(), op.builder().getStringAttr("ttir." + name), input, type, which)
      ->getResult(0);
}

StringRef reduction_for(StringRef combiner, Type element) {
  const bool is_truth = element.isInteger(1);
  return llvm::StringSwitch<StringRef>(combiner)
      .Case("add", is_truth ? "max" : "sum")
      .Case("multiply", is_truth ? "min" : "prod")
      .Case("maximum", "max")
      .Case("minimum", "min")
      .Case("or", is_truth ? "max" : "")
      .Case("and", is_truth ? "min" : "")
      .Default("");
}

// Whether a value holds each element's position along `dim`.
bool counts_along(Value value, int64_t dim) {
  if (auto spread = value.getDefiningOp<ttir::BroadcastOp>()) value = spread.getInput();
  if (volume(shape_of(value)) != shape_of(value)[dim]) return false;
  if (auto shaped = value.getDefiningOp<ttir::ReshapeOp>()) value = shaped.getInput();
  auto range = value.getDefiningOp<ttir::ArangeOp>();
  return range && range.getStart() == 0 && range.getStep() == 1;
}

// "max" or "min", for a region that keeps the best value and the first position that has it. Otherwise empty.
StringRef arg_reduction(Lowering& op, DimsRef dims) {
  if (op.in.size() != 4 || dims.size() != 1 || !counts_along(op.in[1], dims[0])) return "";
  mlir::Block& body = op.op->getRegion(0).front();
  const auto takes = [&](Operation& inner, unsigned a, unsigned b) {
    return inner.getOperand(0) == body.getArgument(a) && inner.getOperand(1) == body.getArgument(b);
  };
  StringRef best;
  bool prefers_first = false;
  for (Operation& inner : body.without_terminator()) {
    if (!llvm::is_contained({"compare", "and", "or", "select", "minimum"}, inner.getName().stripDialect())) return "";
    if (is(&inner, "compare") && takes(inner, 0, 2) && !llvm::is_contained({"EQ", "NE"}, direction(&inner)))
      best = direction(&inner).starts_with("G") ? "max" : "min";
    if (takes(inner, 1, 3)) prefers_first = is(&inner, "minimum") || direction(&inner) == "LT";
  }
  const std::optional<double> start = number_in(op.in[2]);
  return prefers_first && start && start == identity_of(best == "max" ? "maximum" : "minimum", op.element()) ? best
                                                                                                             : "";
}

Values find_extreme(Lowering& op, StringRef best, DimsRef dims) {
  const Value x = op.in[0];
  const StringRef opposite = is_float(op.element()) ? "neg" : op.element().isInteger(1) ? "logical_not" : "bitwise_not";
  return {reduced(op, best, x, dims, op.element()),
          reduced(op, "argmax", best == "max" ? x : op.apply(opposite, x), dims, op.result(1).getElementType())};
}

Values combine(Lowering& op, const Values& a, const Values& b) {
  Values both = a;
  both.append(b);
  Values results = op.run(op.op->getRegion(0), both);
  for (Value& result : results) result = op.broadcast(result, shape_of(b[0]));
  return results;
}

// Neighbours are combined, so the order of the elements is kept.
Values by_halving(Lowering& op, Values rows, DimsRef dims) {
  const Dims kept = other_axes(rank_of(rows[0]), dims);
  const int64_t width = op.result().getNumElements();
  const auto each = [&](const Values& values, const auto& function) { return llvm::map_to_vector(values, function); };
  int64_t count = volume(shape_of(rows[0])) / width;
  rows = each(rows, [&](Value value) { return op.reshape(op.permute(value, join({dims, kept})), {count, 1, width}); });
  for (; count > 1; count = (count + 1) / 2) {
    const auto taken = [&](Range range) { return each(rows, [&](Value value) { return op.slice(value, 0, range); }); };
    Values pairs = combine(op, taken({0, count / 2, 2}), taken({1, count / 2, 2}));
    for (size_t index = 0; index < rows.size() && count % 2 == 1; ++index)
      pairs[index] = op.concat({pairs[index], op.slice(rows[index], 0, {count - 1, 1})}, 0);
    rows = pairs;
  }
  return each(rows, [&](Value value) { return op.reshape(value, op.result().getShape()); });
}

Values reduce(Lowering& op) {
  const size_t count = op.in.size() / 2;
  const Values starts(op.in.begin() + count, op.in.end());
  if (!op.in[0])
    return llvm::map_to_vector(starts, [&](Value start) { return op.broadcast(start, op.result().getShape()); });
  Values inputs;
  for (unsigned index = 0; index < count; ++index)
    inputs.push_back(op.convert(op.in[index], op.result(index).getElementType()));
  Dims dims = integers(op.op, "dimensions");
  llvm::sort(dims);
  if (const StringRef best = arg_reduction(op, dims); !best.empty()) return find_extreme(op, best, dims);

  const StringRef function = combiner(op.op->getRegion(0));
  const StringRef name = reduction_for(function, op.element());
  if (!dims.empty())
    inputs = name.empty() ? by_halving(op, inputs, dims) : Values{reduced(op, name, inputs[0], dims, op.element())};
  const std::optional<double> identity = identity_of(function, op.element());
  return identity && identity == number_in(starts[0]) ? inputs : combine(op, starts, inputs);
}

}  // namespace

void add_reductions(RuleTable& rules) { rules.add("reduce", reduce); }

}  // namespace tensim::compiler::stablehlo
