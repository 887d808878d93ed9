// Shardy's constraints and shard_map, and the collectives within one.
#include <llvm/ADT/StringSwitch.h>

#include "compiler/import/stablehlo/lowering.h"
#include "compiler/import/stablehlo/shardings.h"

namespace tensim::compiler::stablehlo {
namespace {

Dims listed(Sharding sharding) { return {sharding[0], sharding[1]}; }

Value constrain(Lowering& op) {
  if (op.in.size() != 1 || op.op->getOperandTypes() != op.op->getResultTypes())
    throw Refusal("it needs one operand, and a result of the same type");
  const SmallVector<Layout> layouts = layouts_in(
      op.op, is(op.op, "custom_call") ? frontend_attribute(op.op, "xla.sdy.sharding") : attribute(op.op, "sharding"));
  if (layouts.empty() || op.is_nested || file_mesh(op.op).chips() == 1) return op.in[0];
  return op.make<ttir::ShardingConstraintOp>(op.in[0].getType(), op.in[0], listed(layouts[0].sharding));
}

// The part of a sharding that the shard_map itself makes. It may leave an axis to the compiler, and that is gathered.
Dims manual_sharding(Layout layout, DimsRef whole, DimsRef part, MeshShape mesh) {
  if (layout.swapped) throw Refusal("it splits a dimension along both axes, in another order than the mesh has them");
  for (const Sharding tried : {layout.sharding, Sharding{layout.sharding[0], -1}, Sharding{-1, layout.sharding[1]}}) {
    if (kernels::local_shape(whole.vec(), mesh, tried) == part.vec()) return listed(tried);
  }
  return listed(kReplicated);
}

Values shard_map(Lowering& op) {
  mlir::Region& body = op.op->getRegion(0);
  const MeshShape mesh = file_mesh(op.op);
  const SmallVector<Layout> ins = layouts_in(op.op, attribute(op.op, "in_shardings"));
  const SmallVector<Layout> outs = layouts_in(op.op, attribute(op.op, "out_shardings"));
  if (ins.size() != op.in.size() || outs.size() != op.op->getNumResults()) throw Refusal("its shardings name no mesh");
  Values parts;
  for (auto [whole, part, layout] : llvm::zip_equal(op.in, body.getArguments(), ins)) {
    parts.push_back(whole ? op.make<ttir::ToLocalOp>(part.getType(), whole,
                                                     manual_sharding(layout, shape_of(whole), shape_of(part), mesh))
                          : whole);
  }
  Values results = op.run(body, parts);
  for (auto [part, whole, layout] : llvm::zip_equal(results, op.op->getResults(), outs)) {
    if (part)
      part = op.make<ttir::ToGlobalOp>(whole.getType(), part,
                                       manual_sharding(layout, shape_of(whole), shape_of(part), mesh));
  }
  return results;
}

Dims axes_of(Lowering& op) {
  const auto groups = llvm::dyn_cast_if_present<mlir::DenseIntElementsAttr>(attribute(op.op, "replica_groups"));
  const std::optional<Dims> axes =
      groups ? axes_of_groups(file_mesh(op.op), integers(groups), groups.getType().getShape().back()) : std::nullopt;
  if (!axes) throw Refusal("its groups are not the rows of the mesh, its columns or all of it in order");
  return *axes;
}

StringRef reduction_of(Lowering& op) {
  const StringRef name = llvm::StringSwitch<StringRef>(combiner(op.op->getRegion(0)))
                             .Case("add", op.element().isInteger(1) ? "max" : "sum")
                             .Case("maximum", "max")
                             .Case("minimum", "min")
                             .Default("");
  if (name.empty()) throw Refusal("it must add, or take the maximum or the minimum");
  return name;
}

Type scaled(Lowering& op, Value value, int64_t mesh_axis, int64_t dim, bool grows) {
  Dims shape(shape_of(value));
  const int chips = file_mesh(op.op).size(static_cast<int>(mesh_axis));
  shape[dim] = grows ? shape[dim] * chips : shape[dim] / chips;
  return type_of(value).clone(shape);
}

Values all_reduce(Lowering& op) {
  for (Value& value : op.in) {
    for (const int64_t axis : value ? axes_of(op) : Dims())
      value = op.make<ttir::AllReduceOp>(value.getType(), value, axis, reduction_of(op));
  }
  return op.in;
}

Values all_gather(Lowering& op) {
  const int64_t dim = integer(op.op, "all_gather_dim");
  const Dims axes = axes_of(op);
  for (Value& value : op.in) {
    for (const int64_t axis : llvm::reverse(axes))
      value = value ? op.make<ttir::AllGatherOp>(scaled(op, value, axis, dim, true), value, dim, axis) : value;
  }
  return op.in;
}

Value reduce_scatter(Lowering& op) {
  const int64_t dim = integer(op.op, "scatter_dimension");
  Value value = op.in[0];
  for (const int64_t axis : axes_of(op))
    value = op.make<ttir::ReduceScatterOp>(scaled(op, value, axis, dim, false), value, axis, reduction_of(op), dim);
  return value;
}

Values all_to_all(Lowering& op) {
  const Dims axes = axes_of(op);
  if (axes.size() > 1) throw Refusal("it must exchange along one axis of the mesh");
  for (auto [value, result] : llvm::zip_equal(op.in, op.op->getResults())) {
    if (value && !axes.empty())
      value = op.make<ttir::AllToAllOp>(result.getType(), value, integer(op.op, "split_dimension"),
                                        integer(op.op, "concat_dimension"), axes[0]);
  }
  return op.in;
}

Value permute(Lowering& op) {
  const Dims pairs = integers(op.op, "source_target_pairs");
  if (pairs.empty()) return op.full(op.result().getShape(), op.element(), 0);
  if (!axis_of_pairs(file_mesh(op.op), pairs)) throw Refusal("its pairs must lie along one axis of the mesh");
  return file_mesh(op.op).chips() == 1 ? op.in[0] : op.make<ttir::CollectivePermuteOp>(op.result(), op.in[0], pairs);
}

Value chip_number(Lowering& op) {
  const MeshShape mesh = file_mesh(op.op);
  if (mesh.chips() == 1) return op.full({}, op.element(), 0);
  const Value all = op.reshape(op.arange({0, mesh.chips()}, op.element()), {mesh.chips(), 1, 1});
  return op.reshape(op.make<ttir::ToLocalOp>(op.result().clone({1, 1, 1}), all, Dims{0, 0}), {});
}

}  // namespace

void add_collectives(RuleTable& rules) {
  rules.add("all_gather", all_gather);
  rules.add("all_reduce", all_reduce);
  rules.add("all_to_all", all_to_all);
  rules.add("collective_permute", permute);
  rules.add("partition_id", chip_number);
  rules.add("reduce_scatter", reduce_scatter);
  rules.add("replica_id", [](Lowering& op) { return op.full({}, op.element(), 0); });
  rules.add("sdy.manual_computation", shard_map);
  rules.add("sdy.reshard", constrain);
  rules.add("sdy.sharding_constraint", constrain);
  rules.add("tt.sharding_constraint", constrain);
}

}  // namespace tensim::compiler::stablehlo
