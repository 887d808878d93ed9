// Many tokens: each expert's are gathered into blocks of one height, and a sparse matmul is told each block's expert.
// There are as many blocks as any routing can fill, so no token is dropped, and the time is the same for all routings.
#include <bit>

#include "compiler/experts/mixture.h"
#include "compiler/passes/arithmetic.h"

namespace tensim::compiler::experts {
namespace {

using namespace ttir;

// All of this is in int32, since the device's sums of floats are not exact.
class Blocks {
 public:
  Blocks(GraphBuilder& graph, Mixture& mixture, int64_t height)
      : graph_(graph),
        mixture_(mixture),
        tokens_(mixture.routing.tokens),
        experts_(mixture.own_experts()),
        height_(height),
        count_(most_blocks(mixture, height)),
        i32_(graph.builder().getI32Type()) {}

  Value sum() {
    Value chosen = graph_.typecast(mixture_.sum.getChosen(), i32_);
    Value scores = mixture_.sum.getScores();
    Value is_own;
    if (mixture_.routing.parts > 1) {
      // The experts of other chips count as one more, after this chip's.
      const Value first = graph_.reshape(graph_.slice(mixture_.sum.getIds(), 0, {0, 1}), {1, 1});
      chosen = graph_.binary<SubtractOp>(chosen, graph_.typecast(first, i32_));
      const Value raised = with<MultiplyOp>(with<LessOp>(chosen, 0), 2 * mixture_.routing.experts);
      chosen = with<MinimumOp>(graph_.binary<AddOp>(chosen, raised), experts_);
      is_own = with<LessOp>(chosen, experts_);
      scores = graph_.binary<MultiplyOp>(scores, graph_.typecast(is_own, element_of(scores)));
    }
    const Value table = row_table(chosen);
    if (is_own) chosen = graph_.binary<MultiplyOp>(chosen, is_own);
    Value rows = graph_.make<GatherDimOp>(chosen.getType(), table, chosen, int64_t{1});
    Value targets = rows;
    if (is_own) {
      rows = graph_.binary<MultiplyOp>(rows, is_own);
      targets = graph_.binary<AddOp>(rows, with<MultiplyOp>(with<EqualOp>(is_own, 0), count_ * height_));
    }
    const Value results = looked_up(products(tokens_of_rows(targets)), graph_.permute(rows, {1, 0}));
    scores = graph_.reshape(graph_.permute(scores, {1, 0}), {mixture_.routing.chosen, tokens_, 1});
    return reduced<SumOp>(graph_, graph_.binary<MultiplyOp>(results, scores), 0);
  }

 private:
  template <typename Op>
  Value with(Value input, int64_t number) {
    return with_number<Op>(graph_, input, static_cast<double>(number));
  }

  Value running_sum(Value input, int64_t dim) { return graph_.make<CumSumOp>(input.getType(), input, dim); }

  Value looked_up(Value table, Value indices) {
    return graph_.make<EmbeddingOp>(type_of(table).clone(join({shape_of(indices), shape_of(table)[1]})), indices,
                                    table);
  }

  Value scattered(DimsRef shape, Value indices, Value source) {
    const Value zeros = graph_.full(shape, element_of(source), 0);
    return graph_.make<ScatterOp>(zeros.getType(), zeros, indices, source, int64_t{1}, mlir::StringAttr());
  }

  // [tokens, experts]: the row of all blocks that the token has if it chose the expert.
  // A running sum takes a step for each tile, so the tokens are counted in 32 lanes, and then the lanes.
  Value row_table(Value chosen) {
    constexpr int64_t kLanes = kernels::kTileSide;
    const int64_t steps = ceil_div(tokens_, kLanes);
    const Value ones = graph_.full(shape_of(chosen), graph_.builder().getBF16Type(), 1);
    Value picks = scattered({tokens_, experts_ + (mixture_.routing.parts > 1 ? 1 : 0)}, chosen, ones);
    picks = graph_.slice(picks, 1, {0, experts_});
    if (steps * kLanes > tokens_)
      picks = graph_.concat({picks, graph_.full({steps * kLanes - tokens_, experts_}, element_of(picks), 0)}, 0);
    const Value in_lane = running_sum(graph_.typecast(graph_.reshape(picks, {steps, kLanes, experts_}), i32_), 0);
    const Value of_lane = graph_.slice(in_lane, 0, {steps - 1, 1});
    const Value to_lane = running_sum(of_lane, 1);
    const Value counts = graph_.slice(to_lane, 1, {kLanes - 1, 1});
    const Value blocks =
        with<ShiftRightOp>(with<AddOp>(counts, height_ - 1), std::countr_zero(static_cast<uint64_t>(height_)));
    ends_ = running_sum(blocks, 2);
    const Value before = with<SubtractOp>(with<MultiplyOp>(graph_.binary<SubtractOp>(ends_, blocks), height_), 1);
    const Value rows =
        graph_.binary<AddOp>(in_lane, graph_.binary<AddOp>(graph_.binary<SubtractOp>(to_lane, of_lane), before));
    return graph_.slice(graph_.reshape(rows, {steps * kLanes, experts_}), 0, {0, tokens_});
  }

  // A spare row takes token 0, and its result is never read. One more row takes the choices of other chips.
  Value tokens_of_rows(Value targets) {
    const Dims flat = {1, volume(shape_of(targets))};
    const Value tokens =
        graph_.broadcast(graph_.reshape(graph_.arange({0, tokens_}, i32_), {tokens_, 1}), shape_of(targets));
    return scattered({1, count_ * height_ + (mixture_.routing.parts > 1 ? 1 : 0)}, graph_.reshape(targets, flat),
                     graph_.reshape(tokens, flat));
  }

  Value experts_of_blocks() {
    const Value blocks = graph_.reshape(graph_.arange({0, count_}, i32_), {1, count_});
    const Value passed = graph_.binary<GreaterEqualOp>(blocks, graph_.reshape(ends_, {experts_, 1}));
    return with<MinimumOp>(reduced<SumOp>(graph_, passed, 0), experts_ - 1);
  }

  // One call lists no more blocks than there are experts.
  Value products(Value tokens) {
    const Value owners = experts_of_blocks();
    const int64_t each = ceil_div(count_, ceil_div(count_, experts_));
    SmallVector<Value> parts;
    for (int64_t first = 0; first < count_; first += each) {
      const int64_t count = std::min(each, count_ - first);
      const Value listed = graph_.slice(owners, 1, {first, count});
      const Value own_tokens = graph_.slice(tokens, 1, {first * height_, count * height_});
      const Mixture::Stack stack{
          .rows = [&](Value x) { return graph_.reshape(looked_up(x, own_tokens), {count, height_, shape_of(x)[1]}); },
          .product = [&](Value rows, Value weights) { return listed_product(graph_, rows, weights, listed, false); },
          .bias = [&](Value bias) { return bias_rows(graph_, looked_up(bias, listed)); }};
      const Value part = stack.product(mixture_.inner(graph_, stack), mixture_.sum.getWeights());
      parts.push_back(graph_.reshape(part, {count * height_, shape_of(part)[2]}));
    }
    return graph_.concat(parts, 0);
  }

  GraphBuilder& graph_;
  Mixture& mixture_;
  int64_t tokens_;
  int64_t experts_;
  int64_t height_;
  int64_t count_;
  Type i32_;
  Value ends_;  // For each expert, the block after its last.
};

}  // namespace

// An expert's first block may hold one token. Each further one needs a whole block's more.
int64_t most_blocks(const Mixture& mixture, int64_t height) {
  const int64_t experts = mixture.own_experts();
  const int64_t picks = mixture.routing.tokens * std::min(mixture.routing.chosen, experts);
  const int64_t opened = std::min(picks, experts);
  return std::min(opened + (picks - opened) / height, experts * ceil_div(mixture.routing.tokens, height));
}

Value sum_in_blocks(GraphBuilder& graph, Mixture& mixture, int64_t height) {
  return Blocks(graph, mixture, height).sum();
}

}  // namespace tensim::compiler::experts
