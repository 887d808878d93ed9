// Ops that make tensors, or only move their elements.
#include "compiler/import/stablehlo/lowering.h"

namespace tensim::compiler::stablehlo {
namespace {

Value constant(Lowering& op) {
  return op.make<ttir::ConstantOp>(op.result(), cast<mlir::ElementsAttr>(attribute(op.op, "value")));
}

Value iota(Lowering& op) {
  const int64_t dim = integer(op.op, "iota_dimension");
  const DimsRef shape = op.result().getShape();
  return op.broadcast(op.positions(shape[dim], dim, std::ssize(shape), op.element()), shape);
}

Value broadcast_in_dim(Lowering& op) {
  if (op.result().getRank() == 0) return op.in[0];
  const Dims places = integers(op.op, "broadcast_dimensions");
  if (std::ssize(places) != rank_of(op.in[0])) throw Refusal("a region may only work on each element");
  Dims order = other_axes(std::ssize(places));
  std::ranges::sort(order, {}, [&](int64_t dim) { return places[dim]; });
  Dims shape(op.result().getRank(), 1);
  for (auto [place, size] : llvm::zip_equal(places, shape_of(op.in[0]))) shape[place] = size;
  return op.broadcast(op.reshape(op.permute(op.in[0], order), shape), op.result().getShape());
}

Value slice(Lowering& op) {
  SmallVector<Range> ranges;
  for (auto [first, count, step] :
       llvm::zip_equal(integers(op.op, "start_indices"), op.result().getShape(), integers(op.op, "strides")))
    ranges.push_back({first, count, step});
  return op.slice(op.in[0], ranges);
}

Value concatenate(Lowering& op) {
  llvm::erase(op.in, Value());
  return op.concat(op.in, integer(op.op, "dimension"));
}

Value pad(Lowering& op) {
  if (!op.in[0]) return op.broadcast(op.in[1], op.result().getShape());
  return op.pad(op.in[0], op.in[1], integers(op.op, "edge_padding_low"), integers(op.op, "edge_padding_high"),
                integers(op.op, "interior_padding"));
}

Value dimension_size(Lowering& op) {
  return op.full({}, op.element(), static_cast<double>(shape_of(op.op->getOperand(0))[integer(op.op, "dimension")]));
}

}  // namespace

void add_shape_ops(RuleTable& rules) {
  rules.add("broadcast", [](Lowering& op) { return op.broadcast(op.in[0], op.result().getShape()); });
  rules.add("broadcast_in_dim", broadcast_in_dim);
  rules.add("concatenate", concatenate);
  rules.add("constant", constant);
  rules.add("get_dimension_size", dimension_size);
  rules.add("iota", iota);
  rules.add("pad", pad);
  rules.add("reshape", [](Lowering& op) { return op.reshape(op.in[0], op.result().getShape()); });
  rules.add("reverse", [](Lowering& op) { return op.reverse(op.in[0], integers(op.op, "dimensions")); });
  rules.add("slice", slice);
  rules.add("transpose", [](Lowering& op) { return op.transpose(op.in[0], integers(op.op, "permutation")); });
  rules.add("optimization_barrier", [](Lowering& op) { return op.in; });
  rules.add("sdy.constant", constant);
}

}  // namespace tensim::compiler::stablehlo
