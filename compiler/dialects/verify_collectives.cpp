// Verifiers of the ops between chips.

#include "compiler/dialects/mesh.h"
#include "compiler/dialects/verifiers.h"

namespace tensim::compiler {
namespace {

FailureOr<Dims> part_shape(Operation* op, Value whole, DimsRef given) {
  const std::optional<Sharding> sharding = sharding_in(mlir::DenseI64ArrayAttr::get(op->getContext(), given));
  if (!sharding) return op->emitOpError() << "needs a dimension, or -1, for each of the mesh's two axes";
  if (const auto fault = split_fault(shape_of(whole), mesh_of(op), *sharding)) return op->emitError() << *fault;
  return Dims(DimsRef(kernels::local_shape(shape_of(whole).vec(), mesh_of(op), *sharding)));
}

}  // namespace

LogicalResult expect_mesh_axis(Operation* op, int64_t mesh_axis) {
  if (mesh_axis == 0 || mesh_axis == 1) return success();
  return op->emitOpError() << "names the axis " << mesh_axis << ", and a mesh has the axes 0 and 1";
}

LogicalResult verify_exchange(Operation* op, int64_t mesh_axis, std::optional<int64_t> split,
                              std::optional<int64_t> joined) {
  if (failed(expect_mesh_axis(op, mesh_axis)) || (split && failed(expect_axis(op, *split))) ||
      (joined && failed(expect_axis(op, *joined))))
    return failure();
  const Value input = op->getOperand(0);
  Dims sharding = {-1, -1};
  if (split) sharding[mesh_axis] = axis(*split, rank_of(input));
  FailureOr<Dims> shape = part_shape(op, input, sharding);
  if (failed(shape)) return failure();
  if (joined) (*shape)[axis(*joined, rank_of(input))] *= mesh_of(op).size(static_cast<int>(mesh_axis));
  const Value result = op->getResult(0);
  if (shape_of(result) == DimsRef(*shape) && element_of(result) == element_of(input)) return success();
  return op->emitOpError() << "needs a result of " << type_of(input).clone(*shape) << " on the graph's mesh of "
                           << to_string(mesh_of(op));
}

LogicalResult verify_distributed_norm(ttir::DistributedRmsNormOp op) {
  if (failed(expect_mesh_axis(op, op.getClusterAxis())) || failed(expect_axis(op, -1)) ||
      (op.getResidual() && failed(expect_shape(op, "a residual", op.getResidual(), shape_of(op.getInput())))))
    return failure();
  if (op.getWeight() && volume(shape_of(op.getWeight())) != shape_of(op.getInput()).back())
    return op.emitOpError() << "needs a weight for each element of a row";
  return verify_same_shape(op);
}

LogicalResult verify_constraint(Operation* op, DimsRef sharding) {
  return failed(part_shape(op, op->getOperand(0), sharding)) ? failure()
                                                             : verify_exchange(op, 0, std::nullopt, std::nullopt);
}

LogicalResult verify_parts(Operation* op, Value whole, Value part, DimsRef sharding) {
  if (element_of(whole) != element_of(part)) return op->emitOpError() << "cannot change the element type";
  const FailureOr<Dims> shape = part_shape(op, whole, sharding);
  return failed(shape) ? failure() : expect_shape(op, "a chip's part", part, *shape);
}

}  // namespace tensim::compiler
