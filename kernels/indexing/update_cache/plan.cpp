// The shapes that an update of a cache takes, and what it launches.

#include "kernels/core/description.h"
#include "kernels/core/expansion.h"
#include "kernels/core/rules.h"
#include "kernels/core/shards.h"
#include "kernels/core/work_split.h"
#include "kernels/indexing/caches.h"
#include "kernels/indexing/update_cache/op.h"

namespace tensim::kernels {

// The users are the third dimension, or in older files the first.
void expect_one_position(ShapeRef cache, ShapeRef update, int64_t first_user) {
  expect_cache_update(cache, update);
  const int64_t users = update[0] * update[2];
  if (std::min(update[0], update[2]) != 1 || users > cache[0] || update[1] != cache[1])
    refuse_cache_update(cache, update);
  expect_cache_users(cache, first_user, users);
}

MemoryConfig cache_update_shards(const TensorSpec& update, GridSize grid) {
  const ShardSpec shards{first_cores(static_cast<int>(update.batches()), grid), update.padded_height(),
                         update.padded_width()};
  return {BufferType::L1, MemoryLayout::HeightSharded, shards};
}

Refusal refusal(const UpdateCache& /*params*/, const Call& /*call*/) { return nullptr; }

// The paged form takes only shards, so its caller makes them.
void expand(const UpdateCache& params, Expansion& expansion) {
  if (!params.launches) return;
  DeviceOp op(expansion.call(), UpdateCache{.paged = params.paged, .fused = params.fused});
  // The other form has its position from the host.
  if (!params.paged) op.drop_from(UpdateCache::Positions);
  const TensorSpec& update = expansion.input(UpdateCache::Update);
  const GridSize grid = expansion.board().grid;
  if (params.paged && !update.sharded() && update.batches() <= grid.cores())
    op.inputs[*op.place_of(UpdateCache::Update)] = expansion.to_memory(update, cache_update_shards(update, grid));
  expansion.launch(op);
}

Description describe(const UpdateCache& params, const DeviceOp& /*op*/) {
  if (params.fused) {
    return {"PagedFusedUpdateCache",
            "update",
            CheckedOn::Wormhole,
            {"paged_fused_update_cache", "reader_paged_fused_update_cache_interleaved_start_id",
             "writer_paged_fused_update_cache_interleaved_start_id", "paged_row_major_fused_update_cache",
             "reader_paged_row_major_fused_update_cache_interleaved_start_id",
             "writer_paged_row_major_fused_update_cache_interleaved_start_id"}};
  }
  return {params.paged ? "PagedUpdateCache" : "UpdateKVCache",
          "update",
          params.paged ? CheckedOn::Both : CheckedOn::Neither,
          {"update_cache", "reader_update_cache_interleaved_start_id", "writer_update_cache_interleaved_start_id"}};
}

std::string approximation(const UpdateCache& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
