// Attention for decode in the IR: its call, how it splits between chips, and its users in groups.

#include "kernels/indexing/ir.h"
#include "compiler/dialects/op_support.h"
#include "kernels/attention/attention.h"
#include "kernels/attention/sdpa_decode/op.h"

namespace tensim::compiler {
namespace {

template <typename Op>
kernels::Shape decode_shape(Op op, bool paged) {
  using enum kernels::AttentionForm;
  const kernels::Shape shape = attention_shape(operand_shapes(op), paged ? PagedDecode : Decode, std::nullopt);
  const bool is_latent = isa<ttir::PagedLatentDecodeOp, plan::PagedLatentDecodeOp>(op.getOperation());
  if (is_latent != op.getHeadDimV().has_value()) throw Error("has head_dim_v only if it is latent, and then needs it");
  return is_latent ? kernels::with_latent_width(shape, *op.getHeadDimV()) : shape;
}

// A mask takes the place of the causal one.
template <typename Op>
kernels::Call decode_call(Op op, bool paged) {
  const kernels::SdpaDecode params{.scale = op.getScale(),
                                   .paged = paged,
                                   .max_cores_per_head = op.getHasConfig() ? kernels::kCoresPerHeadOfAConfig : 0,
                                   .causal = op.getIsCausal() && !op.getMask(),
                                   .sliding_window = op.getSlidingWindowSize(),
                                   .latent = op.getHeadDimV().has_value()};
  return call_of(
      op, params,
      {op.getQuery(), op.getKey(), op.getValue(), op.getMask(), op.getPositions(), op.getPageTable(), op.getSink()});
}

template <typename Op>
void split_decode(Op op, spmd::Rule& rule) {
  constexpr int64_t kUsers = 1;
  constexpr int64_t kHeads = 2;
  rule.by_batch(kUsers, kUsers);
  rule.by_batch(kHeads, kHeads);
  rule.factors.heads = kHeads;
  for (const int cache : {1, 2}) {
    rule.factors.operands[cache][0] = kUsers;
    if (shape_of(op.getKey())[1] > 1) rule.factors.operands[cache][1] = kHeads;
  }
  for (auto [place, operand] : llvm::drop_begin(llvm::enumerate(op->getOperands()), 3)) {
    rule.follow(place, 0, operand == op.getSink() ? kHeads : kUsers);
    if (operand == op.getMask()) rule.follow(place, 2, kHeads);
  }
}

template <typename Op>
Value decode_in_groups(Op op, GraphBuilder& graph, const sim::Board& board) {
  const int64_t users = shape_of(op)[1];
  if (users <= board.grid.cores()) return nullptr;
  SmallVector<Value> parts;
  for (const Range group : user_groups(users, board)) {
    const auto own = [&](Value all) { return all && shape_of(all)[0] == users ? graph.slice(all, 0, group) : all; };
    const Type type = op.getType().clone({1, group.count, shape_of(op)[2], shape_of(op)[3]});
    // A paged op without a table reads its users from the cache's start.
    using Paged = std::conditional_t<std::is_same_v<Op, ttir::SdpaDecodeOp>, ttir::PagedSdpaDecodeOp, Op>;
    parts.push_back(graph.make<Paged>(
        type, graph.slice(op.getQuery(), 1, group), op.getKey(), op.getValue(), own(op.getMask()),
        own(op.getPositions()), pages_of(group, op.getPageTable(), graph), op.getSink(), op.getIsCausalAttr(),
        op.getScaleAttr(), op.getSlidingWindowSizeAttr(), op.getHasConfigAttr(), op.getHeadDimVAttr()));
  }
  return graph.concat(parts, 1);
}

}  // namespace

}  // namespace tensim::compiler
