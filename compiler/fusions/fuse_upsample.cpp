// PyTorch/XLA spells nearest upsampling as two products with matrices of zeros and ones, one for each axis of
// [N, C, H, W]. TTNN's upsample copies pixels instead, and leaves the channels last.
#include <cmath>

#include "compiler/fusions/fuser.h"

namespace tensim::compiler {
namespace {

using Numbers = std::vector<double>;

// The elements of `from`, of that shape, in a tensor whose dimension i walks along dimension order[i].
Numbers spread(const Numbers& from, DimsRef shape, DimsRef order, DimsRef to) {
  std::vector<int64_t> places = {0};
  for (const auto [size, dim] : llvm::zip_equal(to, order)) {
    const int64_t stride = shape[dim] == 1 ? 0 : volume(shape.drop_front(dim + 1));
    std::vector<int64_t> finer;
    for (const int64_t place : places) {
      for (int64_t index = 0; index < size; ++index) finer.push_back(place + index * stride);
    }
    places = std::move(finer);
  }
  Numbers numbers;
  numbers.reserve(places.size());
  for (const int64_t place : places) numbers.push_back(from[place]);
  return numbers;
}

Numbers stated_by(ttir::ConstantOp op) {
  Numbers numbers;
  if (const auto reals = dyn_cast<mlir::DenseFPElementsAttr>(op.getValue())) {
    for (const llvm::APFloat& number : reals) numbers.push_back(number.convertToDouble());
  } else if (const auto integers = dyn_cast<mlir::DenseIntElementsAttr>(op.getValue())) {
    const bool is_signed = !integers.getElementType().isUnsignedInteger() && !integers.getElementType().isInteger(1);
    for (const llvm::APInt& number : integers) numbers.push_back(number.roundToDouble(is_signed));
  }
  return numbers;
}

// Empty unless the graph states them, or makes them by the few exact ops that build such a matrix.
Numbers numbers_of(Value value, int depth = 0) {
  constexpr int kDeepest = 12;
  constexpr int64_t kMostNumbers = int64_t{1} << 23;
  Operation* op = value.getDefiningOp();
  const DimsRef shape = shape_of(value);
  if (op == nullptr || depth > kDeepest || volume(shape) > kMostNumbers) return {};
  if (auto constant = dyn_cast<ttir::ConstantOp>(op)) return stated_by(constant);
  if (!isa<ttir::ReshapeOp, ttir::PermuteOp, ttir::BroadcastOp, ttir::TypecastOp, ttir::FloorOp, ttir::EqualOp>(op))
    return {};
  SmallVector<Numbers, 2> operands;
  for (const Value operand : op->getOperands()) {
    Numbers numbers = numbers_of(operand, depth + 1);
    if (numbers.empty() || isa<ttir::ReshapeOp>(op)) return numbers;
    auto permute = dyn_cast<ttir::PermuteOp>(op);
    operands.push_back(spread(numbers, with_rank(shape_of(operand), std::ssize(shape)),
                              permute ? Dims(permute.getPermutation()) : other_axes(std::ssize(shape)), shape));
  }
  for (auto [index, number] : llvm::enumerate(operands[0])) {
    if (isa<ttir::FloorOp>(op)) number = std::floor(number);
    if (isa<ttir::EqualOp>(op)) number = number == operands[1][index] ? 1 : 0;
    if (!isa<ttir::TypecastOp>(op) || number == 0 || number == 1) continue;
    if (number < 0 || number != (is_float(value) ? rounded_to(element_of(value), number) : std::floor(number)))
      return {};
  }
  return std::move(operands[0]);
}

// The tensor of four dimensions that one matrix multiplies to give `product`, whose rows are some times as long.
Value before_widening(Value product) {
  auto matmul = bare(product).getDefiningOp<ttir::MatmulOp>();
  if (!matmul || rank_of(product) != 4 || !element_of(product).isBF16() || matmul.getTransposeA() ||
      matmul.getTransposeB()) {
    return nullptr;
  }
  const Value source = bare(matmul->getOperand(0));
  if (rank_of(source) != 4 || !element_of(source).isBF16()) return nullptr;
  const DimsRef from = shape_of(source);
  const DimsRef to = shape_of(product);
  const bool widens = from.drop_back() == to.drop_back() && to[3] % from[3] == 0 &&
                      with_rank(shape_of(matmul->getOperand(1)), 4) == Dims{1, 1, from[3], to[3]};
  return widens ? source : nullptr;
}

bool repeats_columns(Value product) {
  const Value matrix = bare(product).getDefiningOp()->getOperand(1);
  const int64_t columns = shape_of(matrix).back();
  const int64_t factor = columns * columns / volume(shape_of(matrix));
  const Numbers numbers = numbers_of(matrix);
  for (int64_t index = 0; index < std::ssize(numbers); ++index) {
    if (numbers[index] != (index % columns / factor == index / columns ? 1 : 0)) return false;
  }
  return !numbers.empty();
}

template <typename Op>
Value from_products(Op op, Fusion& fusion) {
  const Value rows = before_widening(op);
  auto turn = rows ? rows.getDefiningOp<ttir::PermuteOp>() : nullptr;
  if (!turn || turn.getPermutation() != DimsRef{0, 1, 3, 2}) return nullptr;
  const Value columns = before_widening(turn.getInput());  // [N, C, W, H]
  if (!columns || !repeats_columns(op) || !repeats_columns(turn.getInput()) || !fusion.allowed()) return nullptr;
  const Dims order = {0, 2, 3, 1};
  const Dims scale = {shape_of(op)[2] / shape_of(columns)[3], shape_of(op)[3] / shape_of(columns)[2]};
  const Value image = fusion.make<ttir::UpsampleOp>(op.getType().clone(pick(shape_of(op), order)),
                                                    fusion.permute(columns, {0, 3, 2, 1}), scale, "nearest");
  return fusion.permute(image, inverse(order));
}

}  // namespace

LogicalResult fuse_upsample(FuncOp function, const Target& target) {
  return Fuser(function, target)
      .add("upsample", from_products<ttir::MatmulOp>)
      .add("upsample", from_products<ttir::ReshapeOp>)
      .apply();
}

}  // namespace tensim::compiler
