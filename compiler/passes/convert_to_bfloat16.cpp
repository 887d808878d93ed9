// Runs a float32 model as bf16, when --dtype asks. Positions, angles and coordinates stay in float32, since bf16 holds
// whole numbers only up to 256.
#include <llvm/ADT/DenseSet.h>

#include <cmath>

#include "compiler/passes/arithmetic.h"
#include "compiler/passes/masks.h"
#include "compiler/passes/passes.h"

namespace tensim::compiler {
namespace {

using namespace ttir;

bool is_real(Value value) { return !element_of(value).isInteger(); }
bool is_wide(Value value) { return element_of(value).isF32() || element_of(value).isF64(); }

// Its operands are activations and weights. A product without a sum is only a way to write positions times frequencies.
bool is_layer(Operation* op) {
  if (!isa<MatmulOp, DotGeneralOp>(op))
    return is_product(op) || isa<InPlaceOp>(op) || op->getName().stripDialect().contains("_norm");
  const DimsRef left = shape_of(op->getOperand(0));
  if (auto dot = dyn_cast<DotGeneralOp>(op)) return volume(pick(left, dot.getContractDimsLhs())) > 1;
  return left.size() < 2 || left[left.size() - (cast<MatmulOp>(op).getTransposeA() ? 2 : 1)] > 1;
}

// A mask's lowest float32 would round to minus infinity.
bool overflows(ConstantOp op) {
  const std::optional<Numbers> numbers = numbers_in(op);
  return numbers &&
         llvm::any_of(numbers->listed, [](double x) { return std::isfinite(x) && std::abs(x) > 0x1.fep127; });
}

// The ops and the arguments that keep their types.
class Kept {
 public:
  explicit Kept(FuncOp function) {
    for (Operation& op : function.front()) {
      const auto is_count = [&](Value operand) { return counts_.contains(operand); };
      const auto adds_no_data = [&](Value operand) { return is_count(operand) || stated_number(operand); };
      const bool starts = isa<ArangeOp>(op) || (isa<TypecastOp>(op) && !is_real(op.getOperand(0)));
      if (starts || (llvm::any_of(op.getOperands(), is_count) && llvm::all_of(op.getOperands(), adds_no_data)))
        counts_.insert_range(op.getResults());
    }
    for (const Value result : function.front().back().getOperands()) {
      if (counts_.contains(result)) values_.insert(result);
    }
    for (Operation& op : llvm::reverse(function.front())) {
      if (!needs_every_bit(&op) && (is_layer(&op) || llvm::none_of(op.getResults(), [&](Value x) { return has(x); })))
        continue;
      ops_.insert(&op);
      values_.insert_range(llvm::make_filter_range(op.getOperands(), is_wide));
    }
  }

  [[nodiscard]] bool has(Operation* op) const { return ops_.contains(op); }
  [[nodiscard]] bool has(Value value) const { return values_.contains(value); }

 private:
  [[nodiscard]] bool needs_every_bit(Operation* op) const {
    const auto is_count = [&](Value operand) { return counts_.contains(operand); };
    if (auto constant = dyn_cast<ConstantOp>(op)) return overflows(constant);
    if (isa<TypecastOp>(op)) return !is_real(op->getResult(0)) && !element_of(op->getResult(0)).isInteger(1);
    // Rounding keeps the sign.
    if (is_comparison(op)) return llvm::any_of(op->getOperands(), is_count) && stated_number(op->getOperand(1)) != 0;
    if (isa<SubtractOp>(op)) return llvm::all_of(op->getOperands(), is_count);
    return isa<SinOp, CosOp, TanOp, FloorOp, CeilOp, RoundOp, TruncOp, FracOp, RemainderOp, FmodOp, FloorDivideOp,
               BitcastOp>(op);
  }

  llvm::DenseSet<Value> counts_;  // Made of integers and stated numbers alone.
  llvm::DenseSet<Value> values_;
  llvm::DenseSet<Operation*> ops_;
};

// A block format has no float32 around it either. But a model in 16 bits has chosen what it does in 32.
bool is_asked(FuncOp function, const CompileOptions& options) {
  const auto is_narrow = [](Value value) { return is_real(value) && !is_wide(value); };
  return options.dtype == kernels::DataType::BFloat16 ||
         (options.dtype && llvm::none_of(function.getArguments(), is_narrow));
}

}  // namespace

LogicalResult convert_to_bfloat16(FuncOp function, const Target& target) {
  if (!is_asked(function, target.options)) return success();
  const Kept kept(function);
  mlir::OpBuilder builder(function.getContext());
  llvm::DenseMap<Value, Type> former;
  const auto narrow = [&](Value value) {
    if (!is_wide(value)) return;
    former[value] = element_of(value);
    value.setType(type_of(value).clone(builder.getBF16Type()));
  };
  for (const Value argument : function.getArguments()) {
    if (!kept.has(argument)) narrow(argument);
  }
  for (Operation& op : function.front().without_terminator()) {
    builder.setInsertionPoint(&op);
    GraphBuilder graph(builder, op.getLoc());
    for (mlir::OpOperand& use : op.getOpOperands()) {
      const Value operand = use.get();
      if (kept.has(&op)) {
        if (former.contains(operand)) use.set(graph.typecast(operand, former.at(operand)));
      } else if (is_wide(operand)) {
        use.set(mask_in_bf16(graph, operand, numbers_in(operand).value_or(Numbers())));
      }
    }
    if (!kept.has(&op)) llvm::for_each(op.getResults(), narrow);
  }
  update_signature(function);
  return success();
}

}  // namespace tensim::compiler
