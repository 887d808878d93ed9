// Swin shifts an image and cuts it into windows by slices, concats, reshapes and permutes, each of which moves every
// row off a tile's edge. Together they only reorder the rows, as one lookup does.
#include <llvm/ADT/SetVector.h>

#include "compiler/fusions/fuser.h"
#include "kernels/values/strided.h"

namespace tensim::compiler {
namespace {

bool moves_whole_rows(Operation* op) {
  if (!llvm::isa_and_present<ttir::ReshapeOp, ttir::PermuteOp, ttir::SliceOp, ttir::ConcatOp>(op)) return false;
  const Value result = op->getResult(0);
  if (rank_of(result) < 2 || rank_of(op->getOperand(0)) < 2 ||
      shape_of(op->getOperand(0)).back() != shape_of(result).back())
    return false;
  if (auto slice = dyn_cast<ttir::SliceOp>(op))
    return *llvm::min_element(slice.getStep()) > 0 && *llvm::min_element(slice.getBegins()) >= 0;
  auto permute = dyn_cast<ttir::PermuteOp>(op);
  return !permute || permute.getPermutation().back() == rank_of(result) - 1;
}

struct Moves {
  Value source;
  SmallVector<Operation*> ops;  // The last first.
};

// As many as lead from one tensor to `last`, and to nothing else.
Moves moves_before(Operation* last) {
  constexpr size_t kMostOps = 32;
  Moves found;
  SmallVector<Operation*> ops;
  llvm::SetVector<Value> inputs;
  for (Operation* op = last; moves_whole_rows(op) && ops.size() < kMostOps;) {
    if (op != last && !llvm::all_of(op->getUsers(), [&](Operation* user) { return llvm::is_contained(ops, user); }))
      break;
    ops.push_back(op);
    inputs.remove(op->getResult(0));
    inputs.insert_range(op->getOperands());
    if (inputs.size() == 1) found = {inputs[0], ops};
    op = nullptr;
    for (const Value input : inputs) {
      Operation* producer = input.getDefiningOp();
      if (producer != nullptr && (op == nullptr || op->isBeforeInBlock(producer))) op = producer;
    }
  }
  return found;
}

// The op's result, where each row of its operands is only its number.
kernels::Values moved(Operation* op, ArrayRef<kernels::Values> operands) {
  const kernels::Shape shape = shape_of(op->getResult(0)).drop_back().vec();
  if (isa<ttir::ReshapeOp>(op)) return operands[0].reshaped(shape);
  if (auto concat = dyn_cast<ttir::ConcatOp>(op)) {
    if (operands.size() == 1) return operands[0];
    const int64_t dim = axis(concat.getDim(), rank_of(concat));
    kernels::Values all(shape, operands[0].dtype());
    kernels::Shape corner(shape.size(), 0);
    for (const kernels::Values& part : operands) {
      kernels::write_box(part, all, corner);
      corner[dim] += part.shape()[dim];
    }
    return all;
  }
  auto permute = dyn_cast<ttir::PermuteOp>(op);
  auto slice = dyn_cast<ttir::SliceOp>(op);
  kernels::Shape strides;
  int64_t first = 0;
  for (size_t dim = 0; dim < shape.size(); ++dim) {
    const int64_t stride =
        volume(DimsRef(operands[0].shape()).drop_front((permute ? permute.getPermutation()[dim] : dim) + 1));
    strides.push_back(slice ? stride * slice.getStep()[dim] : stride);
    if (slice) first += stride * slice.getBegins()[dim];
  }
  return kernels::read_strided(operands[0], shape, strides, first);
}

Dims row_order(const Moves& moves) {
  kernels::Values numbers(shape_of(moves.source).drop_back().vec(), kernels::DataType::UInt32);
  for (int64_t row = 0; row < numbers.size(); ++row) numbers.set_number(row, static_cast<double>(row));
  llvm::DenseMap<Value, kernels::Values> known = {{moves.source, numbers}};
  for (Operation* op : llvm::reverse(moves.ops)) {
    numbers = moved(op, llvm::map_to_vector(op->getOperands(), [&](Value operand) { return known.at(operand); }));
    known[op->getResult(0)] = numbers;
  }
  Dims order;
  for (int64_t row = 0; row < numbers.size(); ++row) order.push_back(numbers.integer(row));
  return order;
}

template <typename Op>
Value look_up(Op op, Fusion& fusion) {
  // A lookup untilizes its table and may tilize its result, so it must replace at least as many ops.
  constexpr int kFewestMoves = 3;
  constexpr int64_t kMostRows = int64_t{1} << 20;
  if (!element_of(op).isBF16() || llvm::all_of(op->getUsers(), moves_whole_rows)) return nullptr;
  const Moves moves = moves_before(op);
  const auto costs = [](Operation* move) {
    return !isa<ttir::ReshapeOp>(move) || !is_view(shape_of(move->getOperand(0)), shape_of(move->getResult(0)));
  };
  if (llvm::count_if(moves.ops, costs) < kFewestMoves || is_constant(moves.source)) return nullptr;
  const int64_t width = shape_of(op).back();
  const int64_t rows = volume(shape_of(moves.source)) / width;
  if (width % kernels::kTileSide != 0 || std::max(rows, volume(shape_of(op)) / width) > kMostRows || !fusion.allowed())
    return nullptr;
  const Dims places = {volume(shape_of(op).drop_back(2)), shape_of(op).drop_back().back()};
  const Value indices =
      fusion.integer_constant(RankedTensorType::get(places, fusion.unsigned_type()), row_order(moves));
  const Value table = fusion.reshape(moves.source, {rows, width});
  return fusion.reshape(fusion.make<ttir::EmbeddingOp>(op.getType().clone(join({places, width})), indices, table),
                        shape_of(op));
}

}  // namespace

LogicalResult gather_rows(FuncOp function, const Target& target) {
  return Fuser(function, target)
      .add("windows", look_up<ttir::ReshapeOp>)
      .add("windows", look_up<ttir::PermuteOp>)
      .add("windows", look_up<ttir::ConcatOp>)
      .apply();
}

}  // namespace tensim::compiler
