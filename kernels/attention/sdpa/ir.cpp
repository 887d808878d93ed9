// Attention in the IR: its call, how it splits between chips, and the forms that TTNN needs.

#include <cmath>

#include "compiler/dialects/op_support.h"
#include "kernels/attention/attention.h"
#include "kernels/attention/sdpa/op.h"

namespace tensim::compiler {
namespace {

using kernels::kTileSide;

template <typename Op>
kernels::Shape prefill_shape(Op op) {
  const auto mask = op.getMask() ? std::optional<kernels::ShapeRef>(shape_of(op.getMask())) : std::nullopt;
  return attention_shape(operand_shapes(op), kernels::AttentionForm::Prefill, mask);
}

template <typename Op>
kernels::Shape chunk_shape(Op op) {
  if (!op.getPageTable() || !op.getPositions() || op.getMask())
    throw Error("needs a page table and the first query's position, and takes no mask");
  return attention_shape(operand_shapes(op), kernels::AttentionForm::PagedPrefill, std::nullopt);
}

// A mask takes the place of the causal one.
template <typename Op>
kernels::Call sdpa_call(Op op, bool latent = false) {
  kernels::Sdpa params{.causal = op.getIsCausal() && !op.getMask(),
                       .scale = op.getScale(),
                       .sliding_window = op.getSlidingWindowSize(),
                       .latent = latent};
  if (const plan::SdpaConfigAttr config = op.getProgramConfigAttr()) {
    params.q_chunk = config.getQChunkSize();
    params.k_chunk = config.getKChunkSize();
    if (config.getGridX() > 0) params.grid = {config.getGridX(), config.getGridY()};
  }
  return call_of(
      op, params,
      {op.getQuery(), op.getKey(), op.getValue(), op.getMask(), op.getPositions(), op.getPageTable(), op.getSink()});
}

template <typename Op>
void set_chunks(Op op, const kernels::Call& call) {
  const kernels::Sdpa& params = *call.as<kernels::Sdpa>();
  const GridSize grid = params.grid.value_or(GridSize{0, 0});
  op.setProgramConfigAttr(plan::SdpaConfigAttr::get(op.getContext(), params.q_chunk, params.k_chunk, grid.x, grid.y));
}

template <typename Op>
void split_attention(Op op, spmd::Rule& rule) {
  const DimsRef query = shape_of(op.getQuery());
  const DimsRef key = shape_of(op.getKey());
  const bool is_plain = !op.getSink() && !op.getPositions() && !op.getPageTable() && !op.getSlidingWindowSize();
  const bool has_ring =
      is_plain && !op.getMask() && query[2] == key[2] && query[3] == shape_of(op)[3] && query[3] % kTileSide == 0;
  const bool rows_apart = is_plain && (op.getMask() || !op.getIsCausal());
  for (int64_t dim = 0; dim < (has_ring || rows_apart ? 3 : 2); ++dim) {
    rule.by_batch(dim, dim);
    if (op.getMask()) rule.follow(3, rule.from_end(3, dim), dim);
    // Groups of query heads share a key head, and the blocks of a paged cache are shared out as the users are.
    if (key[dim] > 1 && (dim < 2 || has_ring)) rule.factors.operands[1][dim] = rule.factors.operands[2][dim] = dim;
  }
  for (auto [place, operand] : llvm::drop_begin(llvm::enumerate(op->getOperands()), 3)) {
    if (operand == op.getPageTable()) rule.follow(place, 0, 0);
    if (operand == op.getSink()) rule.follow(place, rank_of(operand) == 4 ? 1 : 0, 1);
  }
  rule.factors.heads = 1;
  if (has_ring) rule.factors.ring = 2;
}

// A mask may be shared between users and heads, but needs a row for each query.
Value spread_mask(ttir::SdpaOp op, GraphBuilder& graph) {
  if (!op.getMask()) return nullptr;
  const Dims given = with_rank(shape_of(op.getMask()), 4);
  const Dims needed = {given[0], given[1], shape_of(op.getQuery())[2], shape_of(op.getKey())[2]};
  if (shape_of(op.getMask()) == DimsRef(needed)) return nullptr;
  SmallVector<Value> operands = op->getOperands();
  operands[3] = graph.broadcast(op.getMask(), needed);
  return graph.remake(op, operands, shape_of(op));
}

Value decompose_sdpa(ttir::SdpaOp op, GraphBuilder& graph) {
  const Value narrowed = graph.in_bfloat16(op);
  return narrowed ? narrowed : spread_mask(op, graph);
}

// The causal form needs as many queries as keys. No query sees a later key, and further queries need a mask.
Value square_causal(ttir::SdpaOp op, GraphBuilder& graph) {
  const int64_t queries = shape_of(op.getQuery())[2];
  const int64_t keys = shape_of(op.getKey())[2];
  if (!op.getIsCausal() || op.getMask() || queries == keys) return nullptr;
  SmallVector<Value> operands = op->getOperands();
  if (keys > queries) {
    for (const int place : {1, 2}) operands[place] = graph.slice(operands[place], 2, {0, queries});
    return graph.remake(op, operands, shape_of(op));
  }
  const Type i32 = graph.builder().getI32Type();
  const auto type = op.getType().clone({1, 1, queries, keys});
  const Value is_later =
      graph.make<ttir::GreaterOp>(type, graph.reshape(graph.arange({0, keys}, i32), {1, 1, 1, keys}),
                                  graph.reshape(graph.arange({0, queries}, i32), {1, 1, queries, 1}));
  const Value mask =
      graph.make<ttir::WhereOp>(type, is_later, graph.scalar(is_later, -INFINITY), graph.scalar(is_later, 0));
  auto masked = graph.remake(op, operands, shape_of(op)).getDefiningOp<ttir::SdpaOp>();
  masked.getMaskMutable().assign(mask);
  return masked;
}

// Zeros add nothing to the scores.
Value pad_heads(ttir::SdpaOp op, GraphBuilder& graph) {
  const int64_t size = shape_of(op.getQuery())[3];
  const int64_t padded = round_up(std::max(size, shape_of(op)[3]), kTileSide);
  if (size == padded && shape_of(op)[3] == padded) return nullptr;
  SmallVector<Value> operands = op->getOperands();
  for (const int place : {0, 1, 2}) operands[place] = graph.widened(operands[place], padded);
  const Value result = graph.remake(op, operands, join({shape_of(op).drop_back(), padded}));
  result.getDefiningOp<ttir::SdpaOp>().setScaleAttr(
      graph.builder().getF64FloatAttr(op.getScale().value_or(1 / std::sqrt(size))));
  return graph.slice(result, 3, {0, shape_of(op)[3]});
}

Value legalize_sdpa(ttir::SdpaOp op, GraphBuilder& graph) {
  const Value squared = square_causal(op, graph);
  return squared ? squared : pad_heads(op, graph);
}

}  // namespace

LogicalResult plan::SdpaConfigAttr::verify(EmitError emitError, int64_t q_chunk_size, int64_t k_chunk_size, int grid_x,
                                           int grid_y) {
  if (q_chunk_size > 0 && k_chunk_size > 0 && grid_x >= 0 && (grid_x > 0) == (grid_y > 0)) return success();
  return emitError() << "attention's chunks must be positive, and so must both sides of its grid if it has one";
}

}  // namespace tensim::compiler
