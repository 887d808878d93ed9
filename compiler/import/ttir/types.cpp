// Checks that every value is a tensor which the device could hold.
#include <fmt/format.h>

#include "compiler/dialects/dialects.h"
#include "compiler/import/ttir/stages.h"

namespace tensim::compiler {
namespace {

// One bad argument usually spreads through the whole graph.
constexpr int kMostReported = 5;

bool is_supported_element(Type element) {
  if (element.isInteger()) return llvm::is_contained({1U, 8U, 16U, 32U, 64U}, element.getIntOrFloatBitWidth());
  return element.isBF16() || element.isF16() || element.isF32() || element.isF64();
}

}  // namespace

std::optional<std::string> fault_of(Type type) {
  const auto tensor = dyn_cast<mlir::TensorType>(type);
  if (!tensor) return "is not a tensor; a number should be a tensor of rank 0";
  if (!tensor.hasStaticShape()) return "has a dynamic shape; export the model with fixed sizes";
  if (tensor.getRank() > kMaxRank) return fmt::format("has rank {}, and the limit is {}", tensor.getRank(), kMaxRank);
  if (llvm::is_contained(tensor.getShape(), 0)) return "has no elements; remove it from the graph";
  if (!is_bounded_tensor(tensor)) {
    return fmt::format("is too large: the limits are {} elements in all, and {} along a dimension", kMaxElements,
                       kMaxDimension);
  }
  if (is_supported_element(tensor.getElementType())) return std::nullopt;
  return "has an unsupported element type; use bf16, f16, f32, f64, i1 or an integer of 8, 16, 32 or 64 bits";
}

bool is_supported_type(Type type) { return !fault_of(type); }

LogicalResult check_types(FuncOp function, ImportMode mode) {
  int faults = 0;
  const auto check = [&](Value value, Location place, const llvm::Twine& what) {
    auto tensor = dyn_cast<RankedTensorType>(value.getType());
    if (tensor && (mode == ImportMode::Model || !llvm::isa_and_present<plan::LayoutAttr>(tensor.getEncoding()))) {
      value.setType(tensor.dropEncoding());
    }
    const std::optional<std::string> fault = fault_of(value.getType());
    if (fault && ++faults <= kMostReported) mlir::emitError(place) << what << ", " << value.getType() << ", " << *fault;
  };
  for (const BlockArgument argument : function.getArguments()) {
    check(argument, function.getLoc(), "argument " + llvm::Twine(argument.getArgNumber()));
  }
  for (Operation& op : function.front()) {
    for (const Value result : op.getResults()) check(result, op.getLoc(), "the result");
  }
  function.setType(mlir::FunctionType::get(function.getContext(), function.front().getArgumentTypes(),
                                           function.front().back().getOperandTypes()));
  return success(faults == 0);
}

}  // namespace tensim::compiler
