// Stores the weights of a matmul or a convolution in a block format, if the user or the graph asks. The graph wins.
// Other users of a parameter, such as a norm or an embedding, keep its own format.
#include <llvm/ADT/StringSwitch.h>

#include "compiler/dialects/calls.h"
#include "compiler/passes/constants.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/rewriting.h"
#include "compiler/passes/weight_formats.h"

namespace tensim::compiler {
namespace {

using kernels::DataType;

bool is_weight_operand(mlir::OpOperand& use) {
  return isa<plan::MatmulOp, plan::LinearOp>(use.getOwner()) && use.getOperandNumber() == 1;
}

// In a graph without annotations, an argument that is only ever a right-hand matrix is uploaded in the format.
bool is_bare_weight(Value value) {
  const auto argument = dyn_cast<BlockArgument>(value);
  return argument && !is_annotated(argument) && rank_of(value) == 2 && llvm::all_of(value.getUses(), is_weight_operand);
}

void set_operand_format(Operation* op, unsigned place, DataType dtype) {
  Value weight = op->getOperand(place);
  // An earlier choice is undone, not rounded again.
  auto cast = weight.getDefiningOp<plan::TypecastOp>();
  if (cast && element_of(cast.getInput()) == element_of(weight)) weight = cast.getInput();
  Operation* producer = weight.getDefiningOp();
  mlir::OpBuilder builder(op);
  if (llvm::isa_and_present<plan::PrepareConvWeightsOp, plan::PrepareConvTranspose2dWeightsOp>(producer)) {
    if (!weight.hasOneUse()) weight = builder.clone(*producer)->getResult(0);
    weight.setType(with_dtype(weight, dtype));
  } else if (is_bare_weight(weight)) {
    weight.setType(with_dtype(weight, dtype));
  } else if (spec_of(weight).dtype != dtype) {
    weight = plan::TypecastOp::create(builder, op->getLoc(), with_dtype(weight, dtype), weight);
  }
  op->setOperand(place, weight);
  if (cast && cast->use_empty() && cast->hasAttr(kEvaluatedOnce)) cast.erase();
}

}  // namespace

FailureOr<WeightFormats> requested_formats(FuncOp function, const llvm::DenseSet<Value>& weights) {
  WeightFormats formats;
  for (const BlockArgument argument : function.getArguments()) {
    const Attribute request = function.getArgAttr(argument.getArgNumber(), "ttcore.weight_dtype");
    if (!request) continue;
    const auto name = dyn_cast<mlir::StringAttr>(request);
    const auto format = llvm::StringSwitch<std::optional<DataType>>(name ? name.strref() : "")
                            .Cases({"bfp_bf8", "bfp8"}, DataType::Bfp8)
                            .Cases({"bfp_bf4", "bfp4"}, DataType::Bfp4)
                            .Case("bf16", DataType::BFloat16)
                            .Default(std::nullopt);
    if (!format) {
      return mlir::emitError(function.getLoc()) << "the ttcore.weight_dtype of argument " << argument.getArgNumber()
                                                << R"( must be "bfp_bf8", "bfp_bf4" or "bf16")";
    }
    formats[argument] = *format;
  }
  for (Operation& op : function.front()) {
    const auto marked = llvm::find_if(op.getOperands(), [&](Value operand) { return formats.contains(operand); });
    if (marked == op.operand_end()) continue;
    const DataType format = formats.at(*marked);
    for (const Value result : op.getResults()) {
      if (weights.contains(result) || op.getNumOperands() == 1) formats[result] = format;
    }
  }
  return formats;
}

void set_weight_format(Operation* op, DataType dtype) {
  set_operand_format(op, 1, dtype);
  // TTNN keeps a convolution's bias in the format of its weights.
  if (isa<plan::Conv2dOp, plan::ConvTranspose2dOp>(op) && op->getNumOperands() > 2) set_operand_format(op, 2, dtype);
}

LogicalResult convert_weights(FuncOp function, const Target& target) {
  // A format that only follows from a config's quantization gives way to a smaller one that the user asks for.
  if (function->hasAttr("ttir.quantized") &&
      (target.options.weight_dtype == DataType::Bfp4 || target.options.dtype == DataType::Bfp4)) {
    for (unsigned index = 0; index < function.getNumArguments(); ++index)
      function.removeArgAttr(index, "ttcore.weight_dtype");
  }
  const llvm::DenseSet<Value> weights = constant_values(function);
  const auto requested = requested_formats(function, weights);
  if (failed(requested)) return failure();
  const std::optional<DataType> asked =
      target.options.weight_dtype ? target.options.weight_dtype : target.options.block_format();
  for (Operation& op : function.front()) {
    if (!traits_of(&op).is_product) continue;
    const Value weight = op.getOperand(1);
    const auto request = requested->find(weight);
    const bool is_requested = request != requested->end();
    if (element_of(weight).isInteger() ||
        !(is_requested || (asked && (weights.contains(weight) || is_bare_weight(weight)))))
      continue;
    set_weight_format(&op, is_requested ? request->second : *asked);
  }
  update_signature(function);
  return success();
}

}  // namespace tensim::compiler
