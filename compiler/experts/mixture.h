// One chip's part of a layer of experts: a ttir.expert_sum, and the products and elementwise ops that lead to it.
#pragma once

#include <llvm/ADT/SetVector.h>

#include "compiler/experts/routing.h"
#include "compiler/passes/rewriting.h"

namespace tensim::compiler::experts {

class Mixture {
 public:
  Mixture(ttir::ExpertSumOp sum, double skew);

  // Whether each row of the sum's input follows from one token and one expert alone, so that rows may be left out.
  [[nodiscard]] bool may_skip() const { return may_skip_; }
  [[nodiscard]] int64_t own_experts() const { return routing.experts / routing.parts; }
  [[nodiscard]] int64_t weights_each() const;
  // The widths of the rows that an expert's matmuls read, together.
  [[nodiscard]] int64_t depth_each() const;

  // How the rows lie in a stack of matrices, each of which belongs to one expert.
  struct Stack {
    std::function<Value(Value)> rows;            // From [tokens, K].
    std::function<Value(Value, Value)> product;  // Of such rows and [experts, K, N].
    std::function<Value(Value)> bias;            // From [experts, N] to a row for each matrix.
  };
  // The sum's input, for those rows. Its products share one matmul, which reads the rows once.
  Value inner(GraphBuilder& graph, const Stack& stack);

  ttir::ExpertSumOp sum;
  Routing routing;

 private:
  bool collect();

  SmallVector<ttir::ExpertMatmulOp> products_;
  SmallVector<Operation*> elementwise_;  // In their order.
  bool may_skip_;
};

// Every matrix of `rows`, or its only one, times its own of the weights.
Value dense_product(GraphBuilder& graph, Value rows, Value weights);
Value bias_rows(GraphBuilder& graph, Value bias);

// ttir.sparse_matmul of the experts that a row of indices lists.
Value listed_product(GraphBuilder& graph, Value rows, Value weights, Value indices, bool shares_rows);
// The same for those that a mask picks, of which `assumed` are timed.
Value masked_product(GraphBuilder& graph, Value rows, Value weights, Value mask, int64_t assumed, bool shares_rows);

template <typename Op>
Value reduced(GraphBuilder& graph, Value input, DimsRef dims) {
  Dims shape(shape_of(input));
  for (const int64_t dim : dims) shape[dim] = 1;
  return graph.make<Op>(type_of(input).clone(shape), input, graph.builder().getDenseI64ArrayAttr(dims), true);
}

// The sum's result without its bias, from each expert's tokens gathered into blocks of so many rows.
Value sum_in_blocks(GraphBuilder& graph, Mixture& mixture, int64_t height);
// How many such blocks the most awkward routing fills.
int64_t most_blocks(const Mixture& mixture, int64_t height);

}  // namespace tensim::compiler::experts
