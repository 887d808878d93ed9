// The device computes every integer in 32 bits. This brings a result of 8 or 16 bits back into its type's range, and
// says which overflows are errors. What it adds has those 32 bits in mind, so narrow-types must follow.
#include <cmath>

#include "compiler/passes/arithmetic.h"
#include "compiler/passes/passes.h"

namespace tensim::compiler {
namespace {

using namespace ttir;

struct Limits {
  double least = 0;
  double most = 0;

  [[nodiscard]] double count() const { return most - least + 1; }
  [[nodiscard]] bool contains(Limits other) const { return least <= other.least && other.most <= most; }
};

Limits limits_of(Type element) {
  if (!element.isInteger()) return {-INFINITY, INFINITY};
  const double count = std::ldexp(1, static_cast<int>(element.getIntOrFloatBitWidth()));
  return element.isUnsignedInteger() || element.isInteger(1) ? Limits{0, count - 1} : Limits{-count / 2, count / 2 - 1};
}

// Quantization clamps before it casts.
Limits limits_of(Value value) {
  auto clamp = value.getDefiningOp<ClampOp>();
  return clamp ? Limits{clamp.getMin(), clamp.getMax()} : limits_of(element_of(value));
}

bool is_narrow(Type element) { return element.isInteger(8) || element.isInteger(16); }

bool may_overflow(Operation* op) {
  const Type element = element_of(op->getResult(0));
  if (isa<TypecastOp>(op)) return !limits_of(element).contains(limits_of(op->getOperand(0)));
  if (isa<BitwiseNotOp>(op)) return element.isUnsignedInteger() && is_narrow(element);
  if (isa<DivideOp, LogicalShiftRightOp>(op)) return !element.isUnsignedInteger();
  if (isa<ArangeOp>(op)) return is_narrow(element);
  return !only_selects(op) && !is_comparison(op) &&
         !isa<FullOp, ConstantOp, BitcastOp, BitwiseAndOp, BitwiseOrOp, BitwiseXorOp, ShiftRightOp, RemainderOp, FmodOp,
              SignOp, LogicalAndOp, LogicalOrOp, LogicalXorOp, LogicalNotOp, ArgMaxOp>(op);
}

void wrap(Operation* op) {
  mlir::OpBuilder builder(op);
  GraphBuilder graph(builder, op->getLoc());
  Value result = op->getResult(0);
  const Limits limits = limits_of(element_of(result));
  const auto own_bits = [&](Value value) { return with_number<BitwiseAndOp>(graph, value, limits.count() - 1); };
  if (isa<LogicalShiftRightOp>(op)) op->setOperand(0, own_bits(op->getOperand(0)));
  builder.setInsertionPointAfter(op);
  const Value low = own_bits(result);
  const Value wrapped =
      limits.least == 0 ? low
                        : with_number<AddOp>(graph, with_number<BitwiseXorOp>(graph, low, -limits.least), limits.least);
  result.replaceAllUsesExcept(wrapped, low.getDefiningOp());
}

// Only where the graph as a whole would tell otherwise.
void mark_width(Operation* op) {
  const Type element = element_of(op->getResult(0));
  const bool from_unsigned = isa<TypecastOp>(op) && element_of(op->getOperand(0)).isUnsignedInteger();
  if (element.isInteger(64) ? element.isUnsignedInteger() || from_unsigned : !element.isUnsignedInteger(32))
    op->setAttr(kHas64Bits, mlir::BoolAttr::get(op->getContext(), element.isInteger(64)));
}

}  // namespace

LogicalResult wrap_integers(FuncOp function, const Target& /*target*/) {
  const auto has_64_bits = [](Value value) { return element_of(value).isInteger(64); };
  bool any_has_64_bits = llvm::any_of(function.getArguments(), has_64_bits);
  SmallVector<Operation*> integer_ops;
  for (Operation& op : function.front()) {
    any_has_64_bits |= llvm::any_of(op.getResults(), has_64_bits);
    const Type element = op.getNumResults() == 1 ? element_of(op.getResult(0)) : nullptr;
    if (element && element.isInteger() && !element.isInteger(1)) integer_ops.push_back(&op);
  }
  for (Operation* op : integer_ops) {
    const Type element = element_of(op->getResult(0));
    if (auto full = dyn_cast<FullOp>(op); full && is_narrow(element) && std::abs(full.getFillValue()) <= INT32_MAX) {
      const Limits limits = limits_of(element);
      const double value = std::trunc(full.getFillValue());
      full.setFillValue(value - limits.count() * std::floor((value - limits.least) / limits.count()));
    }
    // A cast from uint32 to int64 loses nothing in the graph, but may on the device.
    const bool gains_sign =
        isa<TypecastOp>(op) && element.isInteger(64) && element_of(op->getOperand(0)).isUnsignedInteger(32);
    if (!may_overflow(op) && !gains_sign) continue;
    if (any_has_64_bits) mark_width(op);
    if (is_narrow(element)) wrap(op);
  }
  return success();
}

}  // namespace tensim::compiler
