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
    ScalarForm{"ttnn.add", "ttnn.add"},
    ScalarForm{"ttnn.multiply", "ttnn.multiply"},
    ScalarForm{"ttnn.maximum", "ttnn.maximum"},
    ScalarForm{"ttnn.minimum", "ttnn.minimum"},
    ScalarForm{"ttnn.eq", "ttnn.eq"},
    ScalarForm{"ttnn.ne", "ttnn.ne"},
    ScalarForm{"ttnn.lt", "ttnn.gt"},
    ScalarForm{"ttnn.le", "ttnn.ge"},
    ScalarForm{"ttnn.gt", "ttnn.lt"},
    ScalarForm{"ttnn.ge", "ttnn.le"},
    ScalarForm{"ttnn.subtract"},
    ScalarForm{"ttnn.divide"},
    ScalarForm{"ttnn.pow"},
    ScalarForm{"ttnn.remainder"},
    ScalarForm{"ttnn.fmod"},
};

// Only if the op's result would keep its shape without this operand.
mlir::FloatAttr as_number(Value operand, Value other) {
  auto full = operand.getDefiningOp<ttnn::FullOp>();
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

Value scalar_where(ttnn::WhereOp op, GraphBuilder& graph) {
  if (op.getBranches().size() != 2) return nullptr;
  const mlir::FloatAttr if_false = as_number(op.getBranches()[1], op.getCondition());
  // From two numbers, TTNN makes no integers.
  const mlir::FloatAttr if_true =
      if_false && element_of(op).isInteger() ? nullptr : as_number(op.getBranches()[0], op.getCondition());
  if (!if_true && !if_false) return nullptr;
  SmallVector<Value> tensors;
  if (!if_true) tensors.push_back(op.getBranches()[0]);
  if (!if_false) tensors.push_back(op.getBranches()[1]);
  return graph.make<ttnn::WhereOp>(op.getType(), op.getCondition(), tensors, if_true, if_false);
}

}  // namespace

LogicalResult use_scalar_operands(FuncOp function, const Target& /*target*/) {
  return Rules(function).add(scalar_binary).add(scalar_where).apply();
}

}  // namespace tensim::compiler
