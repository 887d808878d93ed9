// Passes a number in place of a tensor of one value, where TTNN's call takes one.
#include <array>

#include "compiler/passes/passes.h"
#include "compiler/passes/rewriting.h"

namespace tensim::compiler {
namespace {

struct ScalarForm {
  StringRef name;
  StringRef swapped;  // The op that gives the same result with the operands exchanged, if there is one.
};

constexpr std::array kScalarForms = {
    ScalarForm{"plan.add", "plan.add"},
    ScalarForm{"plan.multiply", "plan.multiply"},
    ScalarForm{"plan.maximum", "plan.maximum"},
    ScalarForm{"plan.minimum", "plan.minimum"},
    ScalarForm{"plan.eq", "plan.eq"},
    ScalarForm{"plan.ne", "plan.ne"},
    ScalarForm{"plan.lt", "plan.gt"},
    ScalarForm{"plan.le", "plan.ge"},
    ScalarForm{"plan.gt", "plan.lt"},
    ScalarForm{"plan.ge", "plan.le"},
    ScalarForm{"plan.subtract"},
    ScalarForm{"plan.divide"},
    ScalarForm{"plan.pow"},
    ScalarForm{"plan.remainder"},
    ScalarForm{"plan.fmod"},
};

// Only if the op's result would keep its shape without this operand.
mlir::FloatAttr as_number(Value operand, Value other) {
  auto full = operand.getDefiningOp<plan::FullOp>();
  return full && broadcasts_to(shape_of(operand), shape_of(other)) ? full.getFillValueAttr() : nullptr;
}

Value scalar_binary(ElementwiseOp op, GraphBuilder& graph) {
  const auto* form =
      llvm::find_if(kScalarForms, [&](const ScalarForm& row) { return row.name == op->getName().getStringRef(); });
  if (form == kScalarForms.end() || op->getNumOperands() != 2) return nullptr;
  const bool swap = !as_number(op->getOperand(1), op->getOperand(0));
  const Value tensor = op->getOperand(swap ? 1 : 0);
  const mlir::FloatAttr number = as_number(op->getOperand(swap ? 0 : 1), tensor);
  const StringRef name = swap ? form->swapped : form->name;
  if (!number || name.empty()) return nullptr;
  mlir::OpBuilder& builder = graph.builder();
  mlir::NamedAttrList attributes(op->getDiscardableAttrDictionary());
  attributes.set("scalar", number);
  return builder.create(op.getLoc(), builder.getStringAttr(name), tensor, op->getResultTypes(), attributes)
      ->getResult(0);
}

Value scalar_where(plan::WhereOp op, GraphBuilder& graph) {
  if (op.getBranches().size() != 2) return nullptr;
  const mlir::FloatAttr if_false = as_number(op.getBranches()[1], op.getCondition());
  // From two numbers, TTNN makes no integers.
  const mlir::FloatAttr if_true =
      if_false && element_of(op).isInteger() ? nullptr : as_number(op.getBranches()[0], op.getCondition());
  if (!if_true && !if_false) return nullptr;
  SmallVector<Value> tensors;
  if (!if_true) tensors.push_back(op.getBranches()[0]);
  if (!if_false) tensors.push_back(op.getBranches()[1]);
  return graph.make<plan::WhereOp>(op.getType(), op.getCondition(), tensors, if_true, if_false);
}

}  // namespace

LogicalResult use_scalar_operands(FuncOp function, const Target& /*target*/) {
  return Rules(function).add(scalar_binary).add(scalar_where).apply();
}

}  // namespace tensim::compiler
