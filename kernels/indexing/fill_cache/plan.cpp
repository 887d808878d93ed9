// The shapes that a fill of a cache takes, and what it launches.

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/indexing/caches.h"
#include "kernels/indexing/fill_cache/op.h"

namespace tensim::kernels {

void expect_room_to_fill(ShapeRef cache, ShapeRef update, std::optional<ShapeRef> positions, int64_t first_user) {
  expect_cache_update(cache, update);
  if (update[1] != cache[1] || update[2] > cache[2] || update[0] > cache[0]) refuse_cache_update(cache, update);
  if (positions) expect_shape("positions", *positions, {update[2]});
  // Each becomes a call of its own.
  constexpr int64_t kMostUsers = 4096;
  if (update[0] > kMostUsers) throw Error("fills {} users; the limit is {}", update[0], kMostUsers);
  expect_cache_users(cache, first_user, update[0]);
}

Refusal refusal(const FillCache& /*params*/, const Call& /*call*/) { return nullptr; }

void expand(const FillCache& /*params*/, Expansion& expansion) {
  const Call& call = expansion.call();
  if (call.has(FillCache::Positions))
    expansion.approximate("the position is not known, so the cache is filled from its start");
  DeviceOp op(call, FillCache());
  op.drop_from(FillCache::Positions);
  if (call.has(FillCache::PageTable)) {
    // The same tiles move wherever the page table puts them, so the blocks count as one user's long sequence.
    for (TensorSpec& tensor : op.inputs)
      tensor.shape = {1, tensor.dim(1), tensor.dim(0) * tensor.padded_height(), tensor.dim(3)};
    op.outputs = {op.input(FillCache::Cache)};
  }
  expansion.launch(op);
}

Description describe(const FillCache& /*params*/, const DeviceOp& /*op*/) {
  return {"UpdateKVCache", "fill", CheckedOn::Blackhole};
}

std::string approximation(const FillCache& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
