// TTNN's default config takes the matrices of a batch one at a time, and often on few cores. With one weight for them
// all, they are as well one tall matrix. But where sequences end inside tiles, making them one moves every row.
#include <array>

#include "compiler/fusions/fuser.h"
#include "compiler/passes/strided_view.h"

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

// nn.MultiheadAttention projects [sequence, batch, width], which pads the batch to a tile and mixes the sequences'
// rows.
constexpr std::array<int64_t, 3> kSwapped = {1, 0, 2};

// The swap follows the product, and so becomes a part of splitting its heads.
template <typename Op>
Value swap_after(Op op, Fusion& fusion) {
  auto swap = op.getA().template getDefiningOp<ttir::PermuteOp>();
  if (!swap || swap.getPermutation() != DimsRef(kSwapped) || rank_of(op.getB()) != 2 ||
      !llvm::all_of(op->getUsers(), is_strided_read) || is_constant(swap) || !fusion.allowed()) {
    return nullptr;
  }
  SmallVector<Value> operands = op->getOperands();
  operands[0] = swap.getInput();
  return fusion.permute(fusion.remake(op, operands, pick(shape_of(op), kSwapped)), kSwapped);
}

// The swap back comes before the product, and so becomes a part of joining the heads.
Value swap_before(ttir::PermuteOp op, Fusion& fusion) {
  Value rows = op.getInput();
  if (op.getPermutation() != DimsRef(kSwapped) || !rows.hasOneUse()) return nullptr;
  if (auto reshape = rows.getDefiningOp<ttir::ReshapeOp>()) rows = reshape.getInput();
  Operation* product = rows.getDefiningOp();
  if (!llvm::isa_and_present<ttir::MatmulOp, ttir::LinearOp>(product) || !rows.hasOneUse() ||
      rank_of(product->getOperand(1)) != 2 || shape_of(rows).back() != shape_of(op).back()) {
    return nullptr;
  }
  SmallVector<Value> operands = product->getOperands();
  auto joined = operands[0].getDefiningOp<ttir::ReshapeOp>();
  if (!joined || !joined.getInput().getDefiningOp<ttir::PermuteOp>() || is_constant(joined)) return nullptr;
  fusion.name_after(product);
  if (!fusion.allowed()) return nullptr;
  const Dims shape = join({shape_of(op.getInput()).drop_back(), shape_of(joined).back()});
  operands[0] = fusion.permute(fusion.reshape(joined.getInput(), shape), kSwapped);
  return fusion.remake(product, operands, shape_of(op));
}

}  // namespace

LogicalResult put_batch_first(FuncOp function, const Target& target) {
  // Together, the two rules would undo each other.
  Fuser inputs(function, target);
  inputs.add("batch-first", swap_after<ttir::MatmulOp>).add("batch-first", swap_after<ttir::LinearOp>);
  return failed(inputs.apply()) ? failure() : Fuser(function, target).add("batch-first", swap_before).apply();
}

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
