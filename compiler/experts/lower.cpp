// Rewrites each layer of experts in the form that suits its number of tokens. docs/experts.md describes the forms.
#include <fmt/format.h>

#include <cmath>

#include "compiler/approximations.h"
#include "compiler/experts/mixture.h"
#include "compiler/experts/ops.h"
#include "compiler/experts/routers.h"
#include "compiler/passes/passes.h"

namespace tensim::compiler {
namespace experts {
namespace {

using namespace ttir;

enum class Form : uint8_t { Listed, Masked, Blocks, Dense };

struct Choice {
  Form form = Form::Dense;
  int64_t height = 0;  // Of a block.
};

// Forms are ranked by their work, counted in weights that could be read meanwhile. That only chooses the ops, whose
// times are then simulated. The constants put the turns from one form to the next where simulated times have them.
Choice choose_form(const Mixture& mixture, double touched) {
  constexpr double kDenseRows = 150;       // A dense matmul takes as long for so many rows as to read its weights.
  constexpr double kElement = 10;          // To clear, gate or sum one element.
  constexpr double kSentElement = 30;      // One core reads and multicasts every row of a sparse matmul.
  constexpr double kWeightsUnhidden = .7;  // The rest are read while rows are sent.
  constexpr double kMasking = 15e6;        // The small ops that make a mask,
  constexpr double kSorting = 130e6;       // and those that sort tokens into blocks.
  constexpr int64_t kTallestBlock = 256;   // A sparse matmul reads its weights again for more rows.
  if (!mixture.may_skip()) return {};
  const Routing& routing = mixture.routing;
  const bool is_few = routing.tokens <= kernels::kTileSide;
  const auto experts = static_cast<double>(mixture.own_experts());
  const auto rows = static_cast<double>(round_up(routing.tokens, kernels::kTileSide));
  const auto weights = static_cast<double>(mixture.weights_each());
  const auto depth = static_cast<double>(mixture.depth_each());
  const double cleared_row = kElement * depth;
  const double sent_row = std::max(kSentElement * depth, weights / kDenseRows);
  const auto product = [&](double height) { return kWeightsUnhidden * weights + height * sent_row; };

  Choice best;
  double least = experts * (is_few ? product(rows) : weights + rows * std::max(weights / kDenseRows, cleared_row));
  const auto offer = [&](Choice choice, double work) {
    if (work < least) std::tie(best, least) = std::pair(choice, work);
  };
  if (is_few && routing.parts == 1)
    offer({Form::Listed}, static_cast<double>(routing.tokens * routing.chosen) * product(rows));
  offer({Form::Masked}, touched * product(rows) + (experts - touched) * rows * cleared_row + kMasking);
  for (int64_t height = kernels::kTileSide; height <= kTallestBlock && !is_few; height *= 2) {
    const auto tall = static_cast<double>(height);
    offer({Form::Blocks, height},
          static_cast<double>(most_blocks(mixture, height)) * (product(tall) + tall * cleared_row) + kSorting);
  }
  return best;
}

// [experts, tokens, k]: 1 where that choice of the token is that expert.
Value hits_of(GraphBuilder& graph, ExpertSumOp sum) {
  constexpr int64_t kExactInBfloat16 = 256;
  const Type element =
      sum.getExperts() <= kExactInBfloat16 ? graph.builder().getBF16Type() : graph.builder().getF32Type();
  const Value chosen = graph.reshape(graph.typecast(sum.getChosen(), element), with_rank(shape_of(sum.getChosen()), 3));
  return graph.typecast(graph.binary<EqualOp>(chosen, graph.typecast(sum.getIds(), element)), element_of(sum));
}

// [experts, tokens, 1]: the token's score for the expert, or 0.
Value shares_of(GraphBuilder& graph, ExpertSumOp sum) {
  const Value scores = graph.reshape(sum.getScores(), with_rank(shape_of(sum.getScores()), 3));
  return reduced<SumOp>(graph, graph.binary<MultiplyOp>(hits_of(graph, sum), scores), 2);
}

Value as_one_matrix(GraphBuilder& graph, Value rows) { return graph.reshape(rows, with_rank(shape_of(rows), 3)); }

// A matrix for each choice of each token, in which only that token's row has a share.
Value sum_of_listed(GraphBuilder& graph, Mixture& mixture) {
  const int64_t tokens = mixture.routing.tokens;
  const int64_t picks = tokens * mixture.routing.chosen;
  const Value listed = graph.reshape(mixture.sum.getChosen(), {1, picks});
  Value shares = graph.reshape(mixture.sum.getScores(), {picks, 1, 1});
  if (tokens > 1) {
    Dims is_own(picks * tokens);
    for (int64_t pick = 0; pick < picks; ++pick) is_own[pick * tokens + pick / mixture.routing.chosen] = 1;
    const auto type = RankedTensorType::get({picks, tokens, 1}, graph.builder().getI32Type());
    shares = graph.binary<MultiplyOp>(graph.typecast(graph.integer_constant(type, is_own), element_of(shares)), shares);
  }
  const Value inner = mixture.inner(
      graph, {.rows = [&](Value x) { return as_one_matrix(graph, x); },
              .product = [&](Value x, Value weights) { return listed_product(graph, x, weights, listed, true); },
              .bias =
                  [&](Value bias) {
                    const Type rows = type_of(bias).clone({1, picks, shape_of(bias)[1]});
                    return bias_rows(graph, graph.make<EmbeddingOp>(rows, listed, bias));
                  }});
  const Value weighted = graph.binary<MultiplyOp>(inner, shares);
  return reduced<SumOp>(graph, listed_product(graph, weighted, mixture.sum.getWeights(), listed, false), 0);
}

Value sum_of_masked(GraphBuilder& graph, Mixture& mixture, double touched) {
  const Routing& routing = mixture.routing;
  const int64_t assumed = std::max<int64_t>(std::llround(touched), 1);
  const std::string note =
      fmt::format("the routing of {} token{} is taken as {}{}", routing.tokens, routing.tokens == 1 ? "" : "s",
                  skew_text(routing), routing.parts > 1 ? ", and the busiest chip is timed" : "");
  GraphBuilder noted(graph.builder(), with_approximation(graph.location(), note));
  const Value mask = reduced<MaxOp>(graph, hits_of(graph, mixture.sum), {1, 2});
  const Value inner = mixture.inner(
      graph, {.rows = [&](Value x) { return as_one_matrix(graph, x); },
              .product = [&](Value x, Value weights) { return masked_product(noted, x, weights, mask, assumed, true); },
              .bias = [&](Value bias) { return bias_rows(graph, bias); }});
  const Value weighted = graph.binary<MultiplyOp>(inner, shares_of(graph, mixture.sum));
  return reduced<SumOp>(graph, masked_product(noted, weighted, mixture.sum.getWeights(), mask, assumed, false), 0);
}

Value sum_of_all(GraphBuilder& graph, Mixture& mixture) {
  const int64_t experts = mixture.own_experts();
  const auto product = [&](Value x, Value weights) {
    if (mixture.routing.tokens > kernels::kTileSide) return dense_product(graph, x, weights);
    const Value all = graph.arange({0, experts}, graph.builder().getI32Type());
    return listed_product(graph, x, weights, all, shape_of(x)[0] != experts);
  };
  const Value inner = mixture.inner(graph, {.rows = [&](Value x) { return as_one_matrix(graph, x); },
                                            .product = product,
                                            .bias = [&](Value bias) { return bias_rows(graph, bias); }});
  const Value weighted = graph.binary<MultiplyOp>(inner, shares_of(graph, mixture.sum));
  const DimsRef weights = shape_of(mixture.sum.getWeights());
  if (weights[1] >= weights[2]) return reduced<SumOp>(graph, product(weighted, mixture.sum.getWeights()), 0);
  // Narrow experts move less if they are put side by side, so that the last product sums over them too.
  const int64_t depth = experts * weights[1];
  return dense_product(graph, graph.reshape(graph.permute(weighted, {1, 0, 2}), {mixture.routing.tokens, depth}),
                       graph.reshape(mixture.sum.getWeights(), {depth, weights[2]}));
}

// Chips that share an expert's depth each add a part of its bias.
Value bias_of(GraphBuilder& graph, ExpertSumOp sum) {
  const Value shares = shares_of(graph, sum);
  Value bias = sum.getBias();
  if (const int64_t depth = shape_of(sum.getWeights())[1]; depth != sum.getDepth()) {
    const double part = static_cast<double>(depth) / static_cast<double>(sum.getDepth());
    bias = graph.binary<MultiplyOp>(bias, graph.scalar(bias, part));
  }
  return dense_product(graph, graph.permute(graph.reshape(shares, shape_of(shares).drop_back()), {1, 0}), bias);
}

// The only user, past any reshapes.
Operation* sole_reader(Value value) {
  while (value.hasOneUse() && isa<ReshapeOp>(*value.user_begin())) value = value.user_begin()->getResult(0);
  return value.hasOneUse() ? *value.user_begin() : nullptr;
}

// A shared expert's sum over the chips joins that of the routed ones.
void add_before_reducing(AllReduceOp op, GraphBuilder& graph) {
  Value source = op.getInput();
  if (auto scatter = source.getDefiningOp<ReduceScatterOp>()) source = scatter.getInput();
  auto add = llvm::dyn_cast_if_present<AddOp>(sole_reader(op));
  if (!source.getDefiningOp<ExpertSumOp>() || !add) return;
  SmallVector<Value> parts;
  graph.builder().setInsertionPoint(add);
  for (Value operand : add->getOperands()) {
    while (auto reshape = operand.getDefiningOp<ReshapeOp>()) operand = reshape.getInput();
    auto reduce = operand.getDefiningOp<AllReduceOp>();
    if (!reduce || sole_reader(reduce) != add || reduce->getAttrDictionary() != op->getAttrDictionary() ||
        volume(shape_of(reduce)) != volume(shape_of(add)) || element_of(reduce) != element_of(add))
      return;
    parts.push_back(reduce.getInput());
  }
  const Value both = graph.binary<AddOp>(graph.reshape(parts[0], shape_of(op)), graph.reshape(parts[1], shape_of(op)));
  add.replaceAllUsesWith(graph.reshape(graph.remake(op, both, shape_of(op)), shape_of(add)));
}

// What is left once the sums are rewritten has users that may read any row.
Value multiply_all(ExpertMatmulOp op, GraphBuilder& graph) {
  const Value product = dense_product(graph, as_one_matrix(graph, op.getInput()), op.getWeights());
  return op.getBias() ? graph.binary<AddOp>(product, bias_rows(graph, op.getBias())) : product;
}

// Gives a sentence on the routing that the layer's time assumes.
std::string lower_layer(ExpertSumOp sum, double skew) {
  mlir::OpBuilder builder(sum);
  GraphBuilder graph(builder, sum.getLoc());
  sum.getScoresMutable().set(graph.typecast(sum.getScores(), element_of(sum)));
  Mixture mixture(sum, skew);
  const Routing& routing = mixture.routing;
  const double touched = busiest_touched(routing);
  const Choice choice = choose_form(mixture, touched);
  Value result;
  std::string how;
  switch (choice.form) {
    case Form::Listed:
      result = sum_of_listed(graph, mixture);
      how = "Each choice runs its own expert, so the time is the same for any routing.";
      break;
    case Form::Masked:
      result = sum_of_masked(graph, mixture, touched);
      how = "Only those run, and their time follows this routing even where values are computed.";
      break;
    case Form::Blocks:
      result = sum_in_blocks(graph, mixture, choice.height);
      how = fmt::format("Tokens are gathered into {} blocks of {}, so the time is the same for any routing.",
                        most_blocks(mixture, choice.height), choice.height);
      break;
    case Form::Dense:
      result = sum_of_all(graph, mixture);
      how = "Skipping the rest would not pay, so every expert runs on every token.";
      break;
  }
  result = graph.reshape(result, shape_of(sum));
  if (sum.getBias()) result = graph.binary<AddOp>(result, bias_of(graph, sum));
  sum.replaceAllUsesWith(result);
  sum.erase();
  return fmt::format("Routing is taken as {}: {} choice{} touch{} {:.1f} of {}{} experts. {}", skew_text(routing),
                     routing.tokens * routing.chosen, routing.tokens * routing.chosen == 1 ? "" : "s",
                     routing.tokens * routing.chosen == 1 ? "es" : "", touched,
                     routing.parts > 1 ? "the busiest chip's " : "", mixture.own_experts(), how);
}

}  // namespace
}  // namespace experts

LogicalResult lower_experts(FuncOp function, const Target& target) {
  const auto sums = llvm::to_vector(function.getOps<ttir::ExpertSumOp>());
  if (sums.empty() && function.getOps<ttir::ExpertMatmulOp>().empty()) return success();
  const double skew = target.options.expert_skew;
  if (!(skew >= 1)) return mlir::emitError(function.getLoc()) << "the experts' skew must be at least 1";
  experts::quicken_routing(function);
  for (auto reduce : llvm::to_vector(function.getOps<ttir::AllReduceOp>())) {
    mlir::OpBuilder builder(reduce);
    GraphBuilder graph(builder, reduce.getLoc());
    experts::add_before_reducing(reduce, graph);
  }
  for (const ttir::ExpertSumOp sum : llvm::reverse(sums))
    function->setAttr(experts::kRoutingNote,
                      mlir::StringAttr::get(function.getContext(), experts::lower_layer(sum, skew)));
  return Rules(function).add(experts::multiply_all).apply();
}

}  // namespace tensim::compiler
