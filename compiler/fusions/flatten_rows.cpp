// TTNN's default config takes the matrices of a batch one at a time, and often on few cores. With one weight for them
// all, they are as well one tall matrix. But where sequences end inside tiles, making them one moves every row.
#include "compiler/fusions/fuser.h"

namespace tensim::compiler {
namespace {

template <typename Op>
Value as_one_matrix(Op op, Fusion& fusion) {
  const DimsRef shape = shape_of(op.getA());
  const Dims rows = {volume(shape.drop_back()), shape.back()};
  if (rank_of(op.getB()) != 2 || volume(shape.drop_back(2)) == 1 || !is_view(shape, rows) || is_constant(op.getA()) ||
      !fusion.allowed())
    return nullptr;
  SmallVector<Value> operands = op->getOperands();
  operands[0] = fusion.reshape(operands[0], rows);
  if (operands.size() > 2) operands[2] = fusion.reshape(operands[2], shape_of(op).back());
  return fusion.reshape(fusion.remake(op, operands, {rows[0], shape_of(op).back()}), shape_of(op));
}

template <typename Op>
Value as_batch(Op op, Fusion& fusion) {
  auto flatten = op.getA().template getDefiningOp<ttir::ReshapeOp>();
  if (!flatten || rank_of(op.getB()) != 2 || rank_of(flatten) != 2 || rank_of(flatten.getInput()) != 3) return nullptr;
  const DimsRef batch = shape_of(flatten.getInput());
  const DimsRef rows = shape_of(flatten);
  // The padding of each sequence is multiplied too.
  const bool is_dense = 3 * tiled_volume(batch) <= 4 * tiled_volume(rows);
  if (batch.back() != rows.back() || is_view(batch, rows) || !is_dense || is_constant(op.getA()) || !fusion.allowed())
    return nullptr;
  SmallVector<Value> operands = op->getOperands();
  operands[0] = flatten.getInput();
  return fusion.reshape(fusion.remake(op, operands, join({batch.drop_back(), shape_of(op).back()})), shape_of(op));
}

}  // namespace

LogicalResult batch_rows(FuncOp function, const Target& target) {
  return Fuser(function, target)
      .add("batched-rows", as_batch<ttir::MatmulOp>)
      .add("batched-rows", as_batch<ttir::LinearOp>)
      .with_canonicalization()
      .apply();
}

LogicalResult flatten_rows(FuncOp function, const Target& target) {
  return Fuser(function, target)
      .add("flat-rows", as_one_matrix<ttir::MatmulOp>)
      .add("flat-rows", as_one_matrix<ttir::LinearOp>)
      .apply();
}

}  // namespace tensim::compiler
