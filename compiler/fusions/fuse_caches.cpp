// A scatter along the positions of a cache [B, H, S, D], which copies all of it, becomes an update in place.
#include "compiler/fusions/fuser.h"
#include "compiler/passes/constants.h"

namespace tensim::compiler {
namespace {

constexpr int64_t kPositions = 2;

// The positions, if the indices vary only along `dim`.
Value positions_of(ttir::ScatterOp scatter, int64_t dim) {
  Value indices = scatter.getIndices();
  if (auto broadcast = indices.getDefiningOp<ttir::BroadcastOp>()) indices = broadcast.getInput();
  const int64_t count = shape_of(scatter.getIndices())[dim];
  const bool matches = !scatter.getReduce() && axis(scatter.getDim(), rank_of(scatter)) == dim &&
                       shape_of(scatter.getIndices()) == shape_of(scatter.getSource()) &&
                       shape_of(indices)[dim] == count && volume(shape_of(indices)) == count;
  return matches ? indices : nullptr;
}

bool may_overwrite(Value cache, Fusion& fusion) {
  const auto argument = dyn_cast<BlockArgument>(cache);
  if (!argument || !is_float(cache) || is_constant(cache)) return false;
  if (!cache.hasOneUse()) fusion.refuse("the cache is also read as it was before the update");
  return cache.hasOneUse() && fusion.allowed();
}

Value write(Value cache, Value positions, Value update, Fusion& fusion) {
  const int64_t count = shape_of(update)[kPositions];
  const Value list = fusion.reshape(positions, count);
  if (count == 1) return fusion.make<ttir::UpdateCacheOp>(cache.getType(), cache, update, list, int64_t{0});
  return fusion.make<ttir::FillCacheOp>(cache.getType(), cache, update, list, int64_t{0});
}

Value from_scatter(ttir::ScatterOp op, Fusion& fusion) {
  if (rank_of(op) != 4) return nullptr;
  const Value positions = positions_of(op, kPositions);
  Dims whole(shape_of(op));
  whole[kPositions] = shape_of(op.getSource())[kPositions];
  if (!positions || shape_of(op.getSource()) != DimsRef(whole) || !may_overwrite(op.getInput(), fusion)) return nullptr;
  return write(op.getInput(), positions, op.getSource(), fusion);
}

// Both importers write an indexed update as one of the rows of [S, B * H * D].
Value from_rows(ttir::PermuteOp op, Fusion& fusion) {
  auto scatter = bare(op.getInput()).getDefiningOp<ttir::ScatterOp>();
  if (!scatter || rank_of(scatter) != 2 || op.getPermutation() != DimsRef{1, 2, 0, 3}) return nullptr;
  auto first = bare(scatter.getInput()).getDefiningOp<ttir::PermuteOp>();
  const Value positions = positions_of(scatter, 0);
  const DimsRef cache = shape_of(op);
  if (!first || !positions || first.getPermutation() != DimsRef{2, 0, 1, 3} ||
      first.getInput().getType() != op.getType() || element_of(scatter) != element_of(op) ||
      shape_of(scatter)[0] != cache[kPositions] || shape_of(scatter.getSource())[1] != shape_of(scatter)[1] ||
      !is_private(scatter.getInput()) || !is_private(op.getInput()) || !may_overwrite(first.getInput(), fusion)) {
    return nullptr;
  }
  const Value rows =
      fusion.reshape(scatter.getSource(), {shape_of(scatter.getSource())[0], cache[0], cache[1], cache[3]});
  return write(first.getInput(), positions, fusion.permute(rows, {1, 2, 0, 3}), fusion);
}

}  // namespace

LogicalResult fuse_caches(FuncOp function, const Target& target) {
  return Fuser(function, target).add("kv-cache", from_scatter).add("kv-cache", from_rows).apply();
}

}  // namespace tensim::compiler
