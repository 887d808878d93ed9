// Attention with a float32 mask. The mask is narrowed where that changes no weight. Otherwise the op is spelled out.
#include <cmath>

#include "compiler/passes/masks.h"

namespace tensim::compiler {
namespace {

// Any of the attention ops, in the shapes that prefill has.
struct Attention {
  Value query;  // [B, H, Q, D]
  Value key;    // [B, Hk, K, D], as is the value.
  Value value;
  Value mask;       // Broadcasts to [B, H, Q, K].
  Value positions;  // Of the queries, for a sliding window. Unset: they count from `first_position`.
  int64_t first_position = 0;
};

Value hide_far_keys(const Attention& parts, int64_t window, GraphBuilder& graph) {
  const Type f32 = element_of(parts.mask);
  const int64_t queries = shape_of(parts.query)[2];
  const int64_t keys = shape_of(parts.key)[2];
  const Value rows = parts.positions
                         ? graph.typecast(parts.positions, f32)
                         : graph.reshape(graph.arange({parts.first_position, queries}, f32), {1, 1, queries, 1});
  const Value offsets =
      graph.binary<ttir::SubtractOp>(rows, graph.reshape(graph.arange({0, keys}, f32), {1, 1, 1, keys}));
  const Value distances = graph.make<ttir::AbsOp>(offsets.getType(), offsets);
  const int64_t reach = window / 2;
  const Value is_far = graph.binary<ttir::GreaterOp>(distances, graph.scalar(distances, static_cast<double>(reach)));
  const Value hidden =
      graph.make<ttir::WhereOp>(is_far.getType(), is_far, graph.scalar(is_far, -INFINITY), graph.scalar(is_far, 0));
  return graph.binary<ttir::AddOp>(parts.mask, hidden);
}

// Two products and a softmax, in float32. A mask takes the place of the causal one.
template <typename Op>
Value spell_out(Op op, const Attention& parts, GraphBuilder& graph) {
  const Type f32 = element_of(parts.mask);
  const DimsRef query = shape_of(parts.query);
  const int64_t keys = shape_of(parts.key)[2];
  const auto for_each_head = [&](Value shared) {
    const DimsRef own = shape_of(shared);
    if (own[1] == query[1]) return graph.typecast(shared, f32);
    const Value apart = graph.reshape(graph.typecast(shared, f32), {own[0] * own[1], 1, keys, own[3]});
    const Value repeated = graph.broadcast(apart, {own[0] * own[1], query[1] / own[1], keys, own[3]});
    return graph.reshape(repeated, {own[0], query[1], keys, own[3]});
  };
  const auto product = [&](Value a, Value b) -> Value {
    return graph.make<ttir::MatmulOp>(type_of(a).clone(join({query.drop_back(), shape_of(b).back()})), a, b);
  };
  const auto scaled = [&](Value x) {
    return graph.binary<ttir::MultiplyOp>(x, graph.scalar(x, op.getScale().value_or(1 / std::sqrt(query[3]))));
  };
  const int64_t window = op.getSlidingWindowSize().value_or(0);
  const Value mask = window > 0 ? hide_far_keys(parts, window, graph) : parts.mask;
  Value scores = product(graph.typecast(parts.query, f32), graph.permute(for_each_head(parts.key), {0, 1, 3, 2}));
  scores = graph.binary<ttir::AddOp>(scaled(scores), mask);
  if (const Value sink = op.getSink()) {
    const Value by_head = graph.reshape(graph.typecast(sink, f32), {1, query[1], 1, volume(shape_of(sink)) / query[1]});
    const Value column = graph.broadcast(scaled(graph.slice(by_head, 3, {0, 1})), join({query.drop_back(), 1}));
    scores = graph.concat({scores, column}, 3);
  }
  const Value weights = graph.slice(graph.make<ttir::SoftmaxOp>(scores.getType(), scores, 3, true), 3, {0, keys});
  const Value attended = product(weights, for_each_head(parts.value));

  // A row with every key at minus infinity gives zeros.
  const Value is_shown = graph.binary<ttir::NotEqualOp>(mask, graph.scalar(mask, -INFINITY));
  const Value shows_any = graph.make<ttir::MaxOp>(type_of(mask).clone(join({shape_of(mask).drop_back(), 1})), is_shown,
                                                  graph.builder().getDenseI64ArrayAttr(3), true);
  const Value result = graph.make<ttir::WhereOp>(attended.getType(), shows_any, attended, graph.scalar(attended, 0));
  return graph.reshape(graph.typecast(result, element_of(op)), shape_of(op));
}

// Each user's blocks, side by side.
Value unpaged(Value blocks, Value table, int64_t users, GraphBuilder& graph) {
  const DimsRef block = shape_of(blocks).drop_front();
  const int64_t each = shape_of(table).back();
  const Value used = graph.slice(graph.reshape(table, {volume(shape_of(table)) / each, each}), 0, {0, users});
  const Value rows = graph.make<ttir::EmbeddingOp>(type_of(blocks).clone({users, each, volume(block)}), used,
                                                   graph.reshape(blocks, {shape_of(blocks)[0], volume(block)}));
  const Value by_head = graph.permute(graph.reshape(rows, join({users, each, block})), {0, 2, 1, 3, 4});
  return graph.reshape(by_head, {users, block[0], each * block[1], block[2]});
}

// The query is [1, users, heads, D], and the mask [users or 1, 1, heads or 1, positions].
template <typename Op>
Value spell_out_decode(Op op, GraphBuilder& graph) {
  const DimsRef query = shape_of(op.getQuery());
  const int64_t users = query[1];
  const Value table = op.getPageTable();
  const Dims pages = table ? with_rank(shape_of(table), 2) : Dims{users, 1};
  const int64_t keys = pages.back() * shape_of(op.getKey())[2];
  const Dims given = with_rank(shape_of(op.getMask()), 4);
  const Dims masks = {volume(DimsRef(given).drop_back(2)), given[given.size() - 2], 1, given.back()};
  const int64_t positions = op.getPositions() ? volume(shape_of(op.getPositions())) : 1;
  // Operands that do not fit together are left for the op to report.
  const auto covers = [](int64_t count, int64_t needed) { return count == 1 || count >= needed; };
  if (!covers(masks[0], users) || !covers(masks[1], query[2]) || masks[3] < keys || !covers(positions, users) ||
      volume(pages) < users * pages.back()) {
    return nullptr;
  }
  const auto cache = [&](Value kept) { return table ? unpaged(kept, table, users, graph) : kept; };
  Attention parts{graph.reshape(op.getQuery(), {users, query[2], 1, query[3]}), cache(op.getKey()),
                  cache(op.getValue())};
  parts.mask = graph.slice(graph.reshape(op.getMask(), masks),
                           {{0, std::min(masks[0], users)}, {0, std::min(masks[1], query[2])}, {0, 1}, {0, keys}});
  parts.first_position = keys - 1;
  if (op.getPositions())
    parts.positions =
        graph.slice(graph.reshape(op.getPositions(), {positions, 1, 1, 1}), 0, {0, std::min(positions, users)});
  return spell_out(op, parts, graph);
}

// The attention kernels take a mask in bf16, which would lose a float32 bias's low bits.
template <typename Op>
Value keep_mask(Op op, GraphBuilder& graph) {
  const Value mask = op.getMask();
  if (!mask || !element_of(mask).isF32()) return nullptr;
  if (const std::optional<Numbers> numbers = numbers_in(mask); survives_bf16(numbers)) {
    SmallVector<Value> operands = op->getOperands();
    operands[3] = mask_in_bf16(graph, mask, *numbers);
    return graph.remake(op, operands, shape_of(op));
  }
  if (op.getSink() && volume(shape_of(op.getSink())) % shape_of(op)[isa<ttir::SdpaOp>(*op) ? 1 : 2] != 0)
    return nullptr;
  if (!isa<ttir::SdpaOp>(*op)) return spell_out_decode(op, graph);
  return spell_out(op, {op.getQuery(), op.getKey(), op.getValue(), graph.reshape(mask, with_rank(shape_of(mask), 4))},
                   graph);
}

}  // namespace

LogicalResult keep_float32_masks(FuncOp function) {
  return Rules(function)
      .add(keep_mask<ttir::SdpaOp>)
      .add(keep_mask<ttir::SdpaDecodeOp>)
      .add(keep_mask<ttir::PagedSdpaDecodeOp>)
      .apply();
}

}  // namespace tensim::compiler
