// TTNN's max pool and embedding take only bf16. They may round float32 where all that follows is a product, which
// rounds its operands anyway. Everywhere else they are marked, so that later passes use slower calls that keep every
// bit.
#include <cmath>

#include "compiler/passes/arithmetic.h"
#include "compiler/passes/constants.h"
#include "compiler/passes/passes.h"

namespace tensim::compiler {
namespace {

using namespace ttir;

// How a value's rounding would show, from least to most.
enum class Shows : uint8_t {
  Nowhere,
  IfOffset,   // In a sum or a norm, should the values lie far from zero beside their spread, as raw data may.
  InResult,   // As a small error in a result of the graph.
  Magnified,  // In a comparison, a difference, an integer or the like.
};

// A mean, or a little arithmetic on means.
bool is_statistic(Value value, int depth = 6) {
  Operation* op = value.getDefiningOp();
  if (llvm::isa_and_present<SumOp, MeanOp>(op)) return true;
  if (depth == 0 || !llvm::isa_and_present<ElementwiseOp, ReshapeOp, BroadcastOp>(op)) return false;
  return llvm::all_of(op->getOperands(),
                      [&](Value operand) { return stated_number(operand) || is_statistic(operand, depth - 1); });
}

class Rounding {
 public:
  explicit Rounding(FuncOp function) : constants_(constant_values(function)) {
    for (Operation& op : function.front()) {
      const auto follows_product = [&](Value operand) { return after_product_.contains(operand); };
      if (is_product(&op) || llvm::any_of(op.getOperands(), follows_product))
        after_product_.insert_range(op.getResults());
      if (op.getNumResults() > 0 && holds_bf16(&op)) widened_.insert(op.getResult(0));
    }
    for (Operation& op : llvm::reverse(function.front())) {
      for (mlir::OpOperand& use : op.getOpOperands()) {
        const Shows shows = through(use);
        shows_[use.get()] = std::max(shows_.lookup(use.get()), shows);
      }
    }
  }

  [[nodiscard]] bool is_constant(Value value) const { return constants_.contains(value); }
  [[nodiscard]] bool loses_nothing(Value value) const { return !element_of(value).isF32() || widened_.contains(value); }
  // A table's rows are centred, and what follows a product has been rounded about as much already.
  [[nodiscard]] bool shows(Operation* selection) const {
    const Value result = selection->getResult(0);
    const bool is_raw = is_max_pool(selection) && !after_product_.contains(result);
    return shows_.lookup(result) > (is_raw ? Shows::Nowhere : Shows::IfOffset);
  }

 private:
  [[nodiscard]] bool holds_bf16(Operation* op) const {
    if (isa<TypecastOp>(op)) return element_of(op->getOperand(0)).isBF16();
    if (!only_selects(op) || isa<ClampOp>(op)) return false;
    if (auto pad = dyn_cast<PadOp>(op); pad && pad.getValue() != 0 && std::isfinite(pad.getValue())) return false;
    return llvm::all_of(op->getOperands(), [&](Value operand) { return loses_nothing(operand); });
  }

  [[nodiscard]] bool magnifies(Operation* op, Value operand) const {
    constexpr double kSteepPower = 4;
    // Rounding keeps the sign.
    if (is_comparison(op)) return stated_number(op->getOperand(1)) != 0;
    // A norm that is spelt out subtracts a mean, which it has computed or stored.
    if (auto subtract = dyn_cast<SubtractOp>(op)) {
      const Value taken = subtract.getRhs();
      return stated_number(taken) || !(is_statistic(taken) || is_constant(taken));
    }
    // A difference by another name. A norm adds its epsilon to a statistic.
    if (isa<AddOp>(op)) {
      return llvm::any_of(op->getOperands(), [&](Value term) {
        return term.getDefiningOp<NegOp>() || (stated_number(term).value_or(0) != 0 && !is_statistic(operand));
      });
    }
    if (isa<PowerOp>(op)) return std::abs(stated_number(op->getOperand(1)).value_or(INFINITY)) > kSteepPower;
    if (isa<TypecastOp>(op)) return element_of(op->getResult(0)).isInteger();
    return isa<FloorOp, CeilOp, RoundOp, TruncOp, FracOp, RemainderOp, FmodOp, SinOp, CosOp, TanOp, ExpOp, Exp2Op,
               SoftmaxOp, ArgMaxOp, SortOp, TopKOp, BitcastOp, InPlaceOp>(op);
  }

  [[nodiscard]] Shows through(mlir::OpOperand& use) const {
    Operation* op = use.getOwner();
    if (op->getNumResults() == 0) return Shows::InResult;
    // Attention's mask is added to the scores.
    if (is_product(op)) return use.getOperandNumber() > 2 ? Shows::Magnified : Shows::Nowhere;
    if (isa<TypecastOp>(op) && element_of(op->getResult(0)).isBF16()) return Shows::Nowhere;
    if (magnifies(op, use.get())) return Shows::Magnified;
    Shows most = Shows::Nowhere;
    for (const Value result : op->getResults()) most = std::max(most, shows_.lookup(result));
    // A residual connection adds it to what a product has rounded already.
    const bool is_residual = isa<AddOp>(op) && after_product_.contains(op->getOperand(1 - use.getOperandNumber()));
    if (is_residual) return most == Shows::InResult ? Shows::Nowhere : most;
    const bool may_cancel = isa<AddOp, SubtractOp>(op) || op->getName().stripDialect().contains("_norm");
    return may_cancel ? std::max(most, Shows::IfOffset) : most;
  }

  llvm::DenseSet<Value> constants_;
  llvm::DenseSet<Value> after_product_;
  llvm::DenseSet<Value> widened_;  // From bf16.
  llvm::DenseMap<Value, Shows> shows_;
};

// ttnn.gather would read the whole table in each iteration. An embedding reads only the rows, and bf16 holds any byte.
void look_up_bytes(Operation* op, unsigned place) {
  mlir::IRRewriter rewriter(op);
  GraphBuilder graph(rewriter, op->getLoc());
  const Type u32 = rewriter.getIntegerType(32, /*isSigned=*/false);
  SmallVector<Value> operands = op->getOperands();
  const Value table = graph.make<BitcastOp>(type_of(operands[place]).clone(u32), operands[place]);
  RankedTensorType result = type_of(op->getResult(0));
  Value bits;
  for (const int shift : {24, 16, 8, 0}) {
    const Value bytes = with_number<BitwiseAndOp>(graph, with_number<LogicalShiftRightOp>(graph, table, shift), 0xFF);
    operands[place] = graph.typecast(bytes, rewriter.getBF16Type());
    Value rows = graph.remake(op, operands, result.getShape());
    rows.setType(result.clone(rewriter.getBF16Type()));
    rows = graph.typecast(rows, u32);
    bits = bits ? graph.binary<BitwiseOrOp>(with_number<ShiftLeftOp>(graph, bits, 8), rows) : rows;
  }
  rewriter.replaceOp(op, graph.make<BitcastOp>(result, bits));
}

}  // namespace

LogicalResult keep_selections_exact(FuncOp function, const Target& target) {
  constexpr int64_t kLargeTable = 1 << 16;
  const Rounding rounding(function);
  const bool evaluates_once = target.options.const_eval;
  SmallVector<std::pair<Operation*, unsigned>> large_lookups;
  for (Operation& op : function.front()) {
    const bool looks_up = isa<EmbeddingOp, GatherOp, ReverseOp>(op);
    if (!looks_up && !is_max_pool(&op)) continue;
    const unsigned place = isa<EmbeddingOp>(op) ? 1 : 0;
    const Value from = op.getOperand(place);
    const Value result = op.getResult(0);
    if (rounding.loses_nothing(from) || !element_of(result).isF32()) continue;
    const bool is_table = rounding.is_constant(from) ||
                          (isa<BlockArgument>(from) && rank_of(from) == 2 && shape_of(from)[1] >= kernels::kTileSide);
    const bool is_free = evaluates_once && rounding.is_constant(result);
    if (!is_free && !rounding.shows(&op) && (is_table || !looks_up)) continue;
    const bool is_large = volume(shape_of(from)) > std::max(kLargeTable, volume(shape_of(result)));
    if (looks_up && is_large && !is_free && evaluates_once && rounding.is_constant(from)) {
      large_lookups.emplace_back(&op, place);
    } else {
      op.setAttr(kExact, mlir::UnitAttr::get(op.getContext()));
    }
  }
  for (const auto& [op, place] : large_lookups) look_up_bytes(op, place);
  return success();
}

}  // namespace tensim::compiler
