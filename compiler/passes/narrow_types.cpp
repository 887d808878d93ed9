// The device has no 64-bit types, no f16 and no booleans. Truth values become bf16 zeros and ones. TTNN stores uint8
// and uint16 but can do little with them, so only the graph's arguments and results keep those.
#include <fmt/format.h>
#include <llvm/Support/Endian.h>
#include <mlir/IR/DialectResourceBlobManager.h>

#include <cmath>

#include "compiler/passes/masks.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/rewriting.h"

namespace tensim::compiler {
namespace {

Type narrowed(Type element) {
  mlir::Builder builder(element.getContext());
  if (element.isF64()) return builder.getF32Type();
  if (element.isF16() || element.isInteger(1)) return builder.getBF16Type();
  if (element.isUnsignedInteger(64)) return builder.getIntegerType(32, /*isSigned=*/false);
  return element.isInteger() && !element.isUnsignedInteger(32) ? builder.getI32Type() : element;
}

bool is_only_stored(Type element) { return element.isUnsignedInteger(8) || element.isUnsignedInteger(16); }

void narrow(Value value) { value.setType(type_of(value).clone(narrowed(element_of(value)))); }

void narrow_argument(BlockArgument argument) {
  if (!is_only_stored(element_of(argument))) {
    narrow(argument);
  } else if (!argument.use_empty()) {
    auto builder = mlir::OpBuilder::atBlockBegin(argument.getOwner());
    const Value wide = GraphBuilder(builder, argument.user_begin()->getLoc()).typecast(argument, builder.getI32Type());
    argument.replaceAllUsesExcept(wide, wide.getDefiningOp());
  }
}

// A cast to bf16 would keep a value such as 2, where a truth value must be 1.
Value compare_with_zero(ttir::TypecastOp op, GraphBuilder& graph) {
  if (!element_of(op).isInteger(1) || element_of(op.getInput()).isInteger(1)) return nullptr;
  return graph.make<ttir::NotEqualOp>(op.getType(), op.getInput(), graph.scalar(op.getInput(), 0));
}

template <typename From, typename Logical>
Value use_logic(From op, GraphBuilder& graph) {
  if (!element_of(op).isInteger(1)) return nullptr;
  return graph.make<Logical>(op.getType(), op->getOperands());
}

// The extremes of a 64-bit type stand for "no limit" in masks and bounds, and become the extremes of the 32-bit one.
bool fits(double value, bool is_unsigned) {
  if (is_unsigned) return (value >= 0 && value <= UINT32_MAX) || value >= 0x1p63;
  return (value >= INT32_MIN && value <= INT32_MAX) || std::abs(value) >= 0x1p63;
}

void for_each_integer(mlir::ElementsAttr elements, llvm::function_ref<void(double)> visit) {
  const bool is_signed = !elements.getElementType().isUnsignedInteger();
  if (const auto dense = dyn_cast<mlir::DenseIntElementsAttr>(elements)) {
    for (const llvm::APInt& value : dense) {
      visit(value.roundToDouble(is_signed));
      if (dense.isSplat()) return;
    }
  }
  auto resource = dyn_cast<mlir::DenseResourceElementsAttr>(elements);
  if (!resource || !elements.getElementType().isInteger(64)) return;
  // Empty if the data was left out of the file.
  const ArrayRef<char> bytes = resource.getData();
  for (size_t place = 0; place + sizeof(uint64_t) <= bytes.size(); place += sizeof(uint64_t)) {
    visit(llvm::APInt(64, llvm::support::endian::read64le(&bytes[place])).roundToDouble(is_signed));
  }
}

LogicalResult check_integers_fit(Operation* op) {
  if (op->getNumResults() != 1 || !element_of(op->getResult(0)).isInteger(64)) return success();
  std::optional<double> misfit;
  const auto check = [&](double value) {
    if (!fits(value, element_of(op->getResult(0)).isUnsignedInteger())) misfit = value;
  };
  if (auto constant = dyn_cast<ttir::ConstantOp>(op)) for_each_integer(constant.getValue(), check);
  if (auto full = dyn_cast<ttir::FullOp>(op)) check(full.getFillValue());
  if (auto arange = dyn_cast<ttir::ArangeOp>(op)) {
    const int64_t count = shape_of(arange)[axis(arange.getArangeDimension(), rank_of(arange))];
    check(static_cast<double>(arange.getStart()));
    check(static_cast<double>(arange.getStart() + (count - 1) * arange.getStep()));
  }
  if (!misfit) return success();
  return op->emitOpError() << fmt::format("holds {:.0f}, but the device's integers have 32 bits; use a smaller value",
                                          *misfit);
}

}  // namespace

LogicalResult narrow_types(FuncOp function, const Target& /*target*/) {
  bool valid = succeeded(Rules(function)
                             .add(compare_with_zero)
                             .add(use_logic<ttir::BitwiseNotOp, ttir::LogicalNotOp>)
                             .add(use_logic<ttir::BitwiseAndOp, ttir::LogicalAndOp>)
                             .add(use_logic<ttir::BitwiseOrOp, ttir::LogicalOrOp>)
                             .add(use_logic<ttir::BitwiseXorOp, ttir::LogicalXorOp>)
                             .add(use_logic<ttir::AddOp, ttir::LogicalOrOp>)
                             .apply());
  Operation& end = function.front().back();
  const SmallVector<Type> declared(end.getOperandTypes());
  for (const BlockArgument argument : function.getArguments()) {
    if (element_of(argument).isInteger(1))
      function.setArgAttr(argument.getArgNumber(), kHoldsTruth, mlir::UnitAttr::get(function.getContext()));
    narrow_argument(argument);
  }
  for (Operation& op : function.front()) {
    valid &= succeeded(check_integers_fit(&op));
    llvm::for_each(op.getResults(), narrow);
  }
  mlir::OpBuilder builder(&end);
  for (auto [result, type] : llvm::zip_equal(end.getOpOperands(), declared)) {
    const Type element = cast<RankedTensorType>(type).getElementType();
    if (is_only_stored(element))
      result.set(GraphBuilder(builder, result.get().getLoc()).typecast(result.get(), element));
  }
  update_signature(function);
  return success(valid);
}

}  // namespace tensim::compiler
