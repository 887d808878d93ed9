// A row that is added to a product or a convolution becomes its bias, and one that multiplies it goes into its weights.
// Together they fold a batch norm, however it was spelled.
#include "compiler/dialects/calls.h"
#include "compiler/fusions/fuser.h"

namespace tensim::compiler {
namespace {

// The product or convolution whose result only `value` holds, if `row` has one number for each of its columns.
Operation* layer_of(Value value, Value row) {
  const Value result = bare(value);
  Operation* op = result.getDefiningOp();
  const bool is_layer =
      llvm::isa_and_present<ttir::MatmulOp, ttir::LinearOp, plan::Conv2dOp, plan::ConvTranspose2dOp>(op);
  if (!is_layer || !is_float(value) || !is_private(value) || !is_float(row) || number_in(row)) return nullptr;
  // The columns may have been split into heads.
  const DimsRef columns = shape_of(row).drop_while([](int64_t size) { return size == 1; });
  const bool lines_up =
      rank_of(row) > 0 && rank_of(row) <= rank_of(value) && shape_of(value).take_back(columns.size()) == columns;
  return lines_up && volume(columns) == shape_of(result).back() && (!columns.empty() || shape_of(value).back() == 1)
             ? op
             : nullptr;
}

bool is_convolution(Operation* layer) { return isa<plan::Conv2dOp, plan::ConvTranspose2dOp>(layer); }
Value bias_of(Operation* layer) { return layer->getNumOperands() > 2 ? layer->getOperand(2) : nullptr; }

// Whether the layer would round to bf16 what the graph keeps in float32. The rest of a batch norm will be folded too.
bool would_round(Operation* layer, Value result, const Target& target) {
  const auto is_folded = [&](Operation* user) {
    return is_at_level(target, "batch-norm") &&
           isa<ttir::AddOp, ttir::SubtractOp, ttir::MultiplyOp, ttir::DivideOp>(user) &&
           llvm::any_of(user->getOperands(), is_constant);
  };
  return element_of(layer->getResult(0)).isBF16() && !ends_in_bf16(result, is_folded);
}
constexpr const char* kWouldRound = "the layer gives bfloat16, and the result is used in float32";

// In float32, from before any cast that rounded it.
Value precise_row(GraphBuilder& graph, Value row) {
  return graph.typecast(graph.reshape(bare(row), volume(shape_of(row))), graph.builder().getF32Type());
}

Value rebuilt(Operation* layer, Value weights, Value bias, Value replaced, GraphBuilder& graph) {
  const Value old = layer->getResult(0);
  SmallVector<Value> operands = {layer->getOperand(0), weights};
  if (bias) {
    operands.push_back(graph.typecast(
        graph.reshape(bias, with_rank(shape_of(old).back(), is_convolution(layer) ? 4 : 1)), element_of(old)));
  }
  const Value result = is_convolution(layer) || !bias
                           ? graph.remake(layer, operands, shape_of(old))
                           : graph.make<ttir::LinearOp>(old.getType(), operands[0], weights, operands[2]);
  return graph.typecast(graph.reshape(result, shape_of(replaced)), element_of(replaced));
}

template <typename Op>
Value fold_shift(Op op, Fusion& fusion) {
  constexpr bool kSubtracts = std::is_same_v<Op, ttir::SubtractOp>;
  for (const auto& [value, row] : either_way<Op>(op)) {
    Operation* layer = layer_of(value, row);
    if (layer == nullptr || (kSubtracts && value != op.getLhs())) continue;
    const Value old = bias_of(layer);
    const bool combines = old || kSubtracts;
    if (combines && !(fusion.target().options.const_eval && is_constant(row) && (!old || is_constant(old)))) continue;
    fusion.name_after(layer);
    if (!is_convolution(layer) && volume(shape_of(layer->getOperand(1)).drop_back(2)) > 1) {
      return fusion.refuse("a batched matmul takes no bias");
    }
    if (would_round(layer, op, fusion.target())) return fusion.refuse(kWouldRound);
    if (!fusion.allowed()) return nullptr;
    Value bias = combines ? precise_row(fusion, row) : row;
    if (kSubtracts) bias = fusion.make<ttir::NegOp>(bias.getType(), bias);
    if (old) bias = fusion.binary<ttir::AddOp>(precise_row(fusion, old), bias);
    return rebuilt(layer, layer->getOperand(1), bias, op, fusion);
  }
  return nullptr;
}

// The host scales a convolution's weights as it prepares them.
Value scaled_weights(Value weights, Value scale, GraphBuilder& graph) {
  Operation* prepare = weights.getDefiningOp();
  if (!llvm::isa_and_present<plan::PrepareConvWeightsOp, plan::PrepareConvTranspose2dWeightsOp>(prepare)) {
    const Value precise = graph.typecast(weights, element_of(scale));
    return graph.typecast(graph.binary<ttir::MultiplyOp>(precise, scale), element_of(weights));
  }
  if (prepare->getNumOperands() > 1) scale = graph.binary<ttir::MultiplyOp>(prepare->getOperand(1), scale);
  return graph.remake(prepare, {prepare->getOperand(0), scale}, shape_of(weights));
}

template <typename Op>
Value fold_scale(Op op, Fusion& fusion) {
  constexpr bool kDivides = std::is_same_v<Op, ttir::DivideOp>;
  for (const auto& [value, row] : either_way<Op>(op)) {
    Operation* layer = layer_of(value, row);
    if (layer == nullptr || (kDivides && value != op.getLhs()) || !is_constant(row)) {
      continue;
    }
    fusion.name_after(layer);
    const Value old = bias_of(layer);
    if (!fusion.target().options.const_eval || !is_constant(layer->getOperand(1)) || (old && !is_constant(old))) {
      return fusion.refuse("the weights are not evaluated once, so scaling them would cost more");
    }
    if (would_round(layer, op, fusion.target())) return fusion.refuse(kWouldRound);
    if (!fusion.allowed()) return nullptr;
    Value scale = precise_row(fusion, row);
    if (kDivides) scale = fusion.make<ttir::ReciprocalOp>(scale.getType(), scale);
    const Value bias = old ? fusion.binary<ttir::MultiplyOp>(precise_row(fusion, old), scale) : nullptr;
    return rebuilt(layer, scaled_weights(layer->getOperand(1), scale, fusion), bias, op, fusion);
  }
  return nullptr;
}

// TTNN runs it as a matmul anyway. As one, it can take a program config.
Value as_product(plan::Conv2dOp op, Fusion& fusion) {
  if (!window_of(op).is_pointwise() || op.getGroups() != 1 ||
      shape_of(op.getInput()).back() != shape_of(op.getWeight())[2]) {
    return nullptr;
  }
  if (!fusion.allowed()) return nullptr;
  if (!op.getBias()) return fusion.make<ttir::MatmulOp>(op.getType(), op.getInput(), op.getWeight());
  return fusion.make<ttir::LinearOp>(op.getType(), op.getInput(), op.getWeight(), op.getBias());
}

}  // namespace

LogicalResult fold_into_weights(FuncOp function, const Target& target) {
  return Fuser(function, target)
      .add("bias", fold_shift<ttir::AddOp>)
      .add("bias", fold_shift<ttir::SubtractOp>)
      .add("batch-norm", fold_scale<ttir::MultiplyOp>)
      .add("batch-norm", fold_scale<ttir::DivideOp>)
      .add("pointwise-conv", as_product)
      .with_canonicalization()
      .apply();
}

}  // namespace tensim::compiler
