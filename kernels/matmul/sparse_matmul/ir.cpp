// Sparse matmuls in the IR.

#include "compiler/dialects/op_support.h"
#include "kernels/matmul/sparse_matmul/op.h"

namespace tensim::compiler {
namespace {

template <typename Op>
kernels::SparseMatmul sparse_matmul_params(Op op) {
  return {.a_is_sparse = op.getIsInputASparse(),
          .b_is_sparse = op.getIsInputBSparse(),
          .nnz = op.getNnz() == 0 ? std::nullopt : op.getNnz(),
          .assumed_nnz = op.getAssumedNnz()};
}

template <typename Op>
kernels::Shape sparse_matmul_shape(Op op) {
  return kernels::sparse_product_shape(sparse_matmul_params(op), operand_shapes(op));
}

kernels::Call sparse_matmul_call(plan::SparseMatmulOp op) {
  kernels::SparseMatmul params = sparse_matmul_params(op);
  if (const plan::MatmulConfigAttr config = op.getProgramConfigAttr()) params.config = config.value();
  if (const std::vector<kernels::Activation> after = activations_of(op, kOnOutput); !after.empty())
    params.activation = after[0];
  return call_of(op, params);
}

void split_sparse_matmul(ttir::SparseMatmulOp op, spmd::Rule& rule) {
  const int64_t rank = rank_of(op.getResult());
  const auto split = [&](int64_t dim, std::initializer_list<unsigned> places) {
    rule.give_results(dim);
    for (const unsigned place : places) rule.follow(place, rule.from_end(place, dim), dim);
  };
  split(rank - 2, {0});
  split(rank - 1, {1});
  rule.factors.operands[0].back() = rule.factors.operands[1][rank_of(op.getB()) - 2] = rank;

  // The groups split too if they are one dimension, but not under an nnz: no chip would know its share of that.
  const int64_t groups = shape_of(op.getSparsity()).back();
  const auto has_groups = [&](Value tensor) { return rank_of(tensor) > 2 && shape_of(tensor).end()[-3] == groups; };
  const bool a_is_sparse = op.getIsInputASparse();
  if (op.getIndices() || sparse_matmul_params(op).nnz || !has_groups(op.getB()) ||
      (a_is_sparse && !has_groups(op.getA())))
    return;
  split(rank - 3, {1});
  if (a_is_sparse) split(rank - 3, {0});
  rule.factors.operands[2].back() = rank - 3;
}

Value with_16_bit_choices(ttir::SparseMatmulOp op, GraphBuilder& graph) {
  SmallVector<Value> operands = {op.getA(), op.getB(), graph.typecast(op.getSparsity(), graph.builder().getBF16Type())};
  if (op.getIndices()) operands.push_back(graph.typecast(op.getIndices(), graph.unsigned_type(16)));
  return llvm::equal(operands, op->getOperands()) ? nullptr : graph.remake(op, operands, shape_of(op.getResult()));
}

}  // namespace
}  // namespace tensim::compiler
