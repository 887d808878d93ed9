// Lets attention share key heads for itself, and gives a single query to the decode op, which has heads as tile rows.
#include "compiler/fusions/fuser.h"

namespace tensim::compiler {
namespace {

// The tensor that `heads`, of [B, H, S, D], repeats each head of.
Value before_repeating(Value heads) {
  auto broadcast = bare(heads).getDefiningOp<ttir::BroadcastOp>();
  if (!broadcast) return nullptr;
  const DimsRef all = shape_of(broadcast);
  const DimsRef once = shape_of(broadcast.getInput());
  const int64_t times = volume(all) / volume(once);
  const int64_t dim = llvm::mismatch(all, once).first - all.begin();
  const bool by_head = dim < std::ssize(all) && all[dim] == times &&
                       volume(all.drop_front(dim + 1)) == volume(shape_of(heads).take_back(2));
  return by_head && shape_of(heads)[1] % times == 0 ? broadcast.getInput() : nullptr;
}

Value share_heads(ttir::SdpaOp op, Fusion& fusion) {
  const Value key = before_repeating(op.getKey());
  const Value value = before_repeating(op.getValue());
  if (!key || !value || volume(shape_of(key)) != volume(shape_of(value)) ||
      shape_of(op.getKey()) != shape_of(op.getValue()) || !fusion.allowed()) {
    return nullptr;
  }
  Dims shape(shape_of(op.getKey()));
  shape[1] /= volume(shape) / volume(shape_of(key));
  SmallVector<Value> operands = op->getOperands();
  operands[1] = fusion.typecast(fusion.reshape(key, shape), element_of(op.getKey()));
  operands[2] = fusion.typecast(fusion.reshape(value, shape), element_of(op.getValue()));
  return fusion.remake(op, operands, shape_of(op));
}

Value decode(ttir::SdpaOp op, Fusion& fusion) {
  const DimsRef query = shape_of(op.getQuery());
  const DimsRef key = shape_of(op.getKey());
  const bool sees_all = op.getMask() || !op.getIsCausal();
  if (query[2] != 1 || !sees_all || op.getSink() || op.getSlidingWindowSize()) return nullptr;
  if (key[2] % kernels::kTileSide != 0)
    return fusion.refuse("the decode op needs a cache of whole tiles, and this has " + llvm::Twine(key[2]) +
                         " positions");
  if (query[0] > fusion.target().board.grid.cores()) return fusion.refuse("the decode op needs a core for each user");
  if (!fusion.allowed()) return nullptr;
  Value mask = op.getMask();
  if (mask) {
    const Dims given = with_rank(shape_of(mask), 4);
    mask = fusion.broadcast(fusion.reshape(mask, {given[0], 1, given[1], given[3]}), {query[0], 1, query[1], key[2]});
  }
  const Value rows = fusion.reshape(op.getQuery(), {1, query[0], query[1], query[3]});
  const Type result = op.getType().clone({1, query[0], query[1], shape_of(op)[3]});
  return fusion.reshape(
      fusion.make<ttir::SdpaDecodeOp>(result, rows, op.getKey(), op.getValue(), mask, nullptr, nullptr, nullptr, false,
                                      op.getScaleAttr(), nullptr, false, nullptr),
      shape_of(op));
}

}  // namespace

LogicalResult shape_attention(FuncOp function, const Target& target) {
  if (failed(Fuser(function, target).add("grouped-heads", share_heads).apply())) return failure();
  return Fuser(function, target).add("decode-attention", decode).apply();
}

}  // namespace tensim::compiler
