// JAX multiplies all the queries of a group by their one head of keys, and so has scores of five dimensions. Here each
// query head gets its own product, which is the form that `attention` fuses and `grouped-heads` then shares.
#include "compiler/fusions/fuser.h"

namespace tensim::compiler {
namespace {

// An op on the scores, and the permutation that takes its shape to [B, key heads, group, queries, keys].
struct Step {
  mlir::OpOperand* scores;
  Dims order;
};

struct Path {
  ttir::MatmulOp product;
  Dims shape;               // In which its result is first read,
  Dims order;               // and the permutation for that.
  SmallVector<Step> steps;  // The first first.
};

std::optional<Path> path_to(Value scores, DimsRef order, int depth = 0) {
  constexpr int kDeepest = 12;
  Operation* op = scores.getDefiningOp();
  if (op == nullptr || !scores.hasOneUse() || order[4] != 4 || depth == kDeepest) return std::nullopt;
  if (auto permute = dyn_cast<ttir::PermuteOp>(op))
    return path_to(permute.getInput(), pick(permute.getPermutation(), order), depth + 1);
  const DimsRef shape = shape_of(scores);
  if (auto reshape = dyn_cast<ttir::ReshapeOp>(op)) {
    auto product = reshape.getInput().getDefiningOp<ttir::MatmulOp>();
    if (!product || !product->hasOneUse() || order[0] != 0 || order[1] != 1 ||
        shape_of(product).take_back(2) != DimsRef{shape[2] * shape[3], shape[4]}) {
      return std::nullopt;
    }
    return Path{product, Dims(shape), Dims(order)};
  }
  auto softmax = dyn_cast<ttir::SoftmaxOp>(op);
  if (softmax ? axis(softmax.getDimension(), 5) != 4 : !isa<ElementwiseOp>(op)) return std::nullopt;
  for (mlir::OpOperand& operand : op->getOpOperands()) {
    std::optional<Path> path =
        shape_of(operand.get()) == shape ? path_to(operand.get(), order, depth + 1) : std::nullopt;
    if (!path) continue;
    path->steps.push_back({&operand, Dims(order)});
    return path;
  }
  return std::nullopt;
}

// Five dimensions as four, with a head for each query or one for all.
Value by_head(GraphBuilder& graph, Value tensor, DimsRef order, DimsRef grouped) {
  if (volume(shape_of(tensor)) == 1) return graph.reshape(tensor, {1, 1, 1, 1});
  tensor = graph.permute(graph.reshape(tensor, with_rank(shape_of(tensor), 5)), order);
  Dims shape(shape_of(tensor));
  if (shape[1] * shape[2] > 1) std::tie(shape[1], shape[2]) = std::pair(grouped[1], grouped[2]);
  return graph.reshape(graph.broadcast(tensor, shape), {shape[0], shape[1] * shape[2], shape[3], shape[4]});
}

Value ungroup(ttir::MatmulOp op, Fusion& fusion) {
  auto reshape = op.getA().getDefiningOp<ttir::ReshapeOp>();
  if (!reshape || !reshape->hasOneUse() || rank_of(reshape.getInput()) != 5) return nullptr;
  const DimsRef grouped = shape_of(reshape.getInput());
  const Dims as_is = other_axes(5);
  // A group is shorter than a sequence, except in decode.
  if (grouped[2] == 1 || (grouped[2] > grouped[3] && grouped[3] > 1) ||
      shape_of(reshape).take_back(2) != DimsRef{grouped[2] * grouped[3], grouped[4]}) {
    return nullptr;
  }
  std::optional<Path> path = path_to(reshape.getInput(), as_is);
  if (!path) return nullptr;
  const auto softmax =
      llvm::find_if(path->steps, [](const Step& step) { return isa<ttir::SoftmaxOp>(step.scores->getOwner()); });
  const auto is_by_key_head = [&](Value x) {
    return volume(shape_of(x).drop_back(2)) == grouped[0] * grouped[1] && element_of(uncast(x)).isBF16();
  };
  ttir::MatmulOp product = path->product;
  if (softmax == path->steps.end() ||
      !llvm::all_of(ValueRange{product.getA(), product.getB(), op.getB()}, is_by_key_head))
    return nullptr;
  fusion.name_after(softmax->scores->getOwner());
  if (!fusion.allowed()) return nullptr;

  const auto for_each_head = [&](Value x) {
    const Dims one = join({grouped.take_front(2), 1, shape_of(x).take_back(2)});
    const Dims all = join({grouped.take_front(3), shape_of(x).take_back(2)});
    return by_head(fusion, fusion.broadcast(fusion.reshape(x, one), all), as_is, grouped);
  };
  const int64_t rank = rank_of(product.getB());
  const Value key = for_each_head(fusion.permute(product.getB(), join({other_axes(rank - 2), rank - 1, rank - 2})));
  const Value query = fusion.reshape(product.getA(), join({DimsRef(path->shape).drop_back(), shape_of(key).back()}));
  const Dims shape = {grouped[0], grouped[1] * grouped[2], grouped[3], grouped[4]};
  Value scores =
      fusion.remake(product, {by_head(fusion, query, path->order, grouped), fusion.permute(key, {0, 1, 3, 2})}, shape);
  for (const Step& step : path->steps) {
    SmallVector<Value> operands;
    for (mlir::OpOperand& operand : step.scores->getOwner()->getOpOperands())
      operands.push_back(&operand == step.scores ? scores : by_head(fusion, operand.get(), step.order, grouped));
    scores = fusion.remake(step.scores->getOwner(), operands, shape);
    if (auto weights = scores.getDefiningOp<ttir::SoftmaxOp>()) weights.setDimension(3);
  }
  const Dims attended = join({DimsRef(shape).drop_back(), shape_of(op).back()});
  return fusion.reshape(fusion.remake(op, {scores, for_each_head(op.getB())}, attended), shape_of(op));
}

}  // namespace

LogicalResult ungroup_queries(FuncOp function, const Target& target) {
  return Fuser(function, target).add("grouped-queries", ungroup).apply();
}

}  // namespace tensim::compiler
