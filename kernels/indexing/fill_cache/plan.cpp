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
  DeviceOp op(call, FillCache{.paged = call.has(FillCache::PageTable)});
  if (!call.has(FillCache::PageTable)) op.drop_from(FillCache::Positions);
  expansion.launch(op);
}

Description describe(const FillCache& params, const DeviceOp& /*op*/) {
  if (params.paged)
    return {"PagedFillCache",
            "fill",
            CheckedOn::Blackhole,
            {"reader_fill_cache_interleaved", "writer_fill_cache_interleaved"}};
  return {"UpdateKVCache",
          "fill",
          CheckedOn::Blackhole,
          {"reader_fill_cache_interleaved_start_id", "writer_fill_cache_interleaved_start_id",
           "writer_unary_interleaved_start_id"}};
}

std::string approximation(const FillCache& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
