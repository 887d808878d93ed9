#include "compiler/experts/mixture.h"

#include <mlir/IR/IRMapping.h>

namespace tensim::compiler::experts {
namespace {

// A number or a row that is the same for every token and expert.
Value before_broadcast(Value value) {
  auto broadcast = value.getDefiningOp<ttir::BroadcastOp>();
  return broadcast ? broadcast.getInput() : value;
}
bool is_same_for_all_rows(Value value) {
  const DimsRef shape = shape_of(before_broadcast(value));
  return value.getDefiningOp<ttir::FullOp>() || shape.empty() || volume(shape.drop_back()) == 1;
}

Value with_batch(GraphBuilder& graph, Value stack) { return graph.reshape(stack, with_rank(shape_of(stack), 4)); }

Value sparse_product(GraphBuilder& graph, Value rows, Value weights, Value mask, Value indices,
                     mlir::IntegerAttr assumed, bool shares_rows) {
  const Value product =
      graph.infer<ttir::SparseMatmulOp>(element_of(rows), with_batch(graph, rows), with_batch(graph, weights), mask,
                                        indices, !shares_rows, true, mlir::IntegerAttr(), assumed);
  return graph.reshape(product, shape_of(product).take_back(3));
}

}  // namespace

Mixture::Mixture(ttir::ExpertSumOp sum, double skew)
    : sum(sum),
      routing{.tokens = shape_of(sum.getChosen())[0],
              .chosen = shape_of(sum.getChosen())[1],
              .experts = sum.getExperts(),
              .parts = sum.getExperts() / shape_of(sum.getWeights())[0],
              .skew = skew},
      may_skip_(collect()) {}

bool Mixture::collect() {
  if (rank_of(sum.getInput()) == 2) return true;
  if (own_experts() == 1) return false;
  llvm::SetVector<Operation*> found;
  found.insert(sum.getInput().getDefiningOp());
  for (size_t next = 0; next < found.size(); ++next) {
    Operation* op = found[next];
    if (auto product = llvm::dyn_cast_if_present<ttir::ExpertMatmulOp>(op)) {
      products_.push_back(product);
      if (product.getInput() != products_[0].getInput() || shape_of(product)[0] != own_experts() ||
          shape_of(product)[1] != routing.tokens)
        return false;
      continue;
    }
    if (op == nullptr || !isa<ElementwiseOp, ttir::TypecastOp>(op)) return false;
    elementwise_.push_back(op);
    for (const Value operand : op->getOperands()) {
      if (!is_same_for_all_rows(operand)) found.insert(operand.getDefiningOp());
    }
  }
  const auto is_earlier = [](Operation* a, Operation* b) { return a->isBeforeInBlock(b); };
  llvm::sort(elementwise_, is_earlier);
  llvm::sort(products_, is_earlier);
  return !products_.empty();
}

int64_t Mixture::weights_each() const {
  int64_t count = volume(shape_of(sum->getOperand(1)).drop_front());
  for (ttir::ExpertMatmulOp product : products_) count += volume(shape_of(product.getWeights()).drop_front());
  return count;
}

int64_t Mixture::depth_each() const {
  return shape_of(sum->getOperand(1))[1] + (products_.empty() ? 0 : shape_of(products_[0]->getOperand(1))[1]);
}

Value Mixture::inner(GraphBuilder& graph, const Stack& stack) {
  if (rank_of(sum.getInput()) == 2) return stack.rows(sum.getInput());
  if (!may_skip_) return sum.getInput();
  const auto weights = llvm::map_to_vector(products_, [](auto product) -> Value { return product.getWeights(); });
  const Value all = stack.product(stack.rows(products_[0].getInput()), graph.concat(weights, 2));
  const DimsRef rows = shape_of(all).drop_back();
  mlir::IRMapping made;
  int64_t column = 0;
  for (ttir::ExpertMatmulOp product : products_) {
    const int64_t width = shape_of(product)[2];
    const Value own = graph.slice(all, 2, {std::exchange(column, column + width), width});
    made.map(product.getResult(),
             product.getBias() ? graph.binary<ttir::AddOp>(own, stack.bias(product.getBias())) : own);
  }
  for (Operation* op : elementwise_) {
    SmallVector<Value> operands;
    for (const Value operand : op->getOperands()) {
      auto full = operand.getDefiningOp<ttir::FullOp>();
      operands.push_back(made.contains(operand) ? made.lookup(operand)
                         : full                 ? graph.remake(full, {}, {1, 1, 1})
                                                : before_broadcast(operand));
    }
    const Dims shape = join({rows, shape_of(op->getResult(0)).back()});
    made.map(op->getResult(0), GraphBuilder(graph.builder(), op->getLoc()).remake(op, operands, shape));
  }
  return made.lookup(sum.getInput());
}

// TTNN shares one matrix of rows among a batch of weights only with a core for each tile of rows, so they are repeated.
Value dense_product(GraphBuilder& graph, Value rows, Value weights) {
  rows = graph.broadcast(rows, join({shape_of(weights).drop_back(2), shape_of(rows).take_back(2)}));
  const Dims shape = join({shape_of(weights).drop_back(2), shape_of(rows).end()[-2], shape_of(weights).back()});
  return graph.make<ttir::MatmulOp>(type_of(rows).clone(shape), rows, weights);
}

Value bias_rows(GraphBuilder& graph, Value bias) {
  return graph.reshape(bias, {shape_of(bias).end()[-2], 1, shape_of(bias).back()});
}

// TTNN asks for a mask too, and does not read it.
Value listed_product(GraphBuilder& graph, Value rows, Value weights, Value indices, bool shares_rows) {
  const Value mask = graph.full({1, 1, 1, shape_of(weights)[0]}, graph.builder().getBF16Type(), 1);
  return sparse_product(graph, rows, weights, mask, with_batch(graph, indices), nullptr, shares_rows);
}

Value masked_product(GraphBuilder& graph, Value rows, Value weights, Value mask, int64_t assumed, bool shares_rows) {
  return sparse_product(graph, rows, weights, graph.reshape(mask, {1, 1, 1, shape_of(weights)[0]}), nullptr,
                        graph.builder().getI64IntegerAttr(assumed), shares_rows);
}

}  // namespace tensim::compiler::experts
