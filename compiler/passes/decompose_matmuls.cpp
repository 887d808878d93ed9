// Rewrites every product as [..., M, K] x [..., K, N], with batches that match or are single.
// Transposes become permutes, so that const-eval takes those of weights out of the steady state.
#include "compiler/passes/arithmetic.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/rewriting.h"

namespace tensim::compiler {
namespace {

DimsRef batch_of(Value matrices) { return shape_of(matrices).drop_back(2); }

Value lower_dot_general(ttir::DotGeneralOp op, GraphBuilder& graph) {
  const DimsRef lhs = shape_of(op.getLhs());
  const DimsRef rhs = shape_of(op.getRhs());
  const Dims lhs_free = other_axes(std::ssize(lhs), join({op.getBatchDimsLhs(), op.getContractDimsLhs()}));
  const Dims rhs_free = other_axes(std::ssize(rhs), join({op.getBatchDimsRhs(), op.getContractDimsRhs()}));
  const Dims batch = pick(lhs, op.getBatchDimsLhs());
  const int64_t m = volume(pick(lhs, lhs_free));
  const int64_t k = volume(pick(lhs, op.getContractDimsLhs()));
  const int64_t n = volume(pick(rhs, rhs_free));

  Value a = graph.permute(op.getLhs(), join({op.getBatchDimsLhs(), lhs_free, op.getContractDimsLhs()}));
  a = graph.reshape(a, join({batch, m, k}));
  Value b = graph.permute(op.getRhs(), join({op.getBatchDimsRhs(), op.getContractDimsRhs(), rhs_free}));
  b = graph.reshape(b, join({batch, k, n}));
  return graph.reshape(overflowing_as(op, graph.make<ttir::MatmulOp>(op.getType().clone(join({batch, m, n})), a, b)),
                       shape_of(op));
}

Value as_matrices(GraphBuilder& graph, Value operand, bool transposed, bool is_column) {
  const int64_t rank = rank_of(operand);
  if (rank == 1)
    return graph.reshape(operand, is_column ? Dims{shape_of(operand)[0], 1} : Dims{1, shape_of(operand)[0]});
  return transposed ? graph.permute(operand, join({other_axes(rank - 2), rank - 1, rank - 2})) : operand;
}

bool batches_agree(Value a, Value b) {
  return batch_of(a) == batch_of(b) || volume(batch_of(a)) == 1 || volume(batch_of(b)) == 1;
}

// ttnn.linear adds one row to every row of the product.
bool is_row(Value bias, int64_t width) {
  return rank_of(bias) > 0 && shape_of(bias).back() == width && volume(shape_of(bias)) == width;
}

template <typename Op>
Value make_plain(Op op, GraphBuilder& graph) {
  Value a = op.getA();
  Value b = op.getB();
  const Value bias = op->getNumOperands() > 2 ? op->getOperand(2) : nullptr;
  if (!op.getTransposeA() && !op.getTransposeB() && std::min(rank_of(a), rank_of(b)) > 1 && batches_agree(a, b) &&
      rank_of(op) == std::max(rank_of(a), rank_of(b)) &&
      (!bias || (is_row(bias, shape_of(b).back()) && rank_of(bias) <= rank_of(op)))) {
    return nullptr;
  }
  a = as_matrices(graph, a, op.getTransposeA(), false);
  b = as_matrices(graph, b, op.getTransposeB(), true);
  const Dims batch = *broadcast_shape(batch_of(a), batch_of(b));
  if (!batches_agree(a, b)) {
    a = graph.broadcast(a, join({batch, shape_of(a).take_back(2)}));
    b = graph.broadcast(b, join({batch, shape_of(b).take_back(2)}));
  }
  const int64_t m = shape_of(a).drop_back().back();
  const int64_t n = shape_of(b).back();
  const Type product = op.getType().clone(join({batch, m, n}));
  if (bias && is_row(bias, n) && rank_of(op.getB()) > 1) {
    return graph.reshape(overflowing_as(op, graph.make<ttir::LinearOp>(product, a, b, graph.reshape(bias, n))),
                         shape_of(op));
  }
  Value result = overflowing_as(op, graph.make<ttir::MatmulOp>(product, a, b));
  if (bias) {
    Dims without_vectors = batch;
    if (rank_of(op.getA()) > 1) without_vectors.push_back(m);
    if (rank_of(op.getB()) > 1) without_vectors.push_back(n);
    result = overflowing_as(op, graph.binary<ttir::AddOp>(graph.reshape(result, without_vectors), bias));
  }
  return graph.reshape(result, shape_of(op));
}

}  // namespace

LogicalResult decompose_matmuls(FuncOp function, const Target& /*target*/) {
  return Rules(function).add(lower_dot_general).add(make_plain<ttir::MatmulOp>).add(make_plain<ttir::LinearOp>).apply();
}

}  // namespace tensim::compiler
