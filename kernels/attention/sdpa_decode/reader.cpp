// The position, the query and the page table come in turn, each behind a barrier, and then the chunks of the cache.

#include "kernels/attention/sdpa_decode/decode_core.h"
#include "kernels/core/streams.h"

namespace tensim::kernels {

// A core learns only from the position whether it has any chunk.
Kernel DecodeCore::read(DataMover& core) const {
  if (reads_position()) co_await read_position(core);
  if (chunks_.count == 0) co_return;
  core.spend(program_.step("decode_setup"));
  for (int64_t head = heads_.first; head < heads_.end(); ++head) {
    const int64_t user = head / split_.kv_heads;
    if (starts_user(head)) co_await read_query(core, user);
    if (head == heads_.first) co_await read_sinks_and_page_table(core);
    for (int64_t chunk = chunks_.first; chunk < chunks_.end(); ++chunk) {
      co_await read_cache(core, SdpaDecode::Key, head, chunk);
      if (reads_mask()) co_await read_mask(core, user / split_.head_groups, chunk);
      co_await read_cache(core, SdpaDecode::Value, head, chunk);
    }
  }
}

// Sharded positions are already on each core, and so is a sharded page table.
Kernel DecodeCore::read_position(DataMover& core) const {
  TensorPages& positions = program_.input(SdpaDecode::Positions);
  co_await core.cb_reserve_back(*writer_position_, 1);
  if (!positions.spec().in_l1_shards()) {
    positions.read(core, 0);
    co_await core.noc_async_read_barrier();
  }
  co_await core.cb_reserve_back(*position_, 1);
  core.noc_async_copy_local(1, positions.page_size(), program_.step("local_read"));
  co_await core.noc_async_read_barrier();
  core.cb_push_back(*writer_position_, 1);
  core.cb_push_back(*position_, 1);
}

Kernel DecodeCore::read_query(DataMover& core, int64_t user) const {
  TensorPages& query = program_.input(SdpaDecode::Query);
  CircularBuffer& buffer = q_rows_ != nullptr ? *q_rows_ : *q_;
  co_await core.cb_reserve_back(buffer, q_tiles());
  if (query.spec().in_l1_shards()) {
    const std::vector<Shard>& shards = query.shards().all();
    const Shard& shard = shards[user % std::ssize(shards)];
    // Half tiles are not next to each other.
    const int64_t reads = split_.half_tiles && q_rows_ == nullptr ? q_tiles() : 1;
    for (int64_t i = 0; i < reads; ++i)
      core.noc_async_read(core.l1_of(shard.core), buffer.page_size() * (q_tiles() / reads));
    query.note(shard.rows, shard.columns);
  } else {
    const int64_t pages = query.spec().pages() / split_.users;
    const int64_t threshold = barrier_threshold(buffer.page_size(), split_.active_cores());
    for (int64_t page = 0; page < pages; ++page) {
      query.read(core, user * pages + page, q_rows_ != nullptr ? query.page_size() : buffer.page_size());
      if ((page + 1) % threshold == 0) co_await core.noc_async_read_barrier();
    }
  }
  co_await core.noc_async_read_barrier();
  core.cb_push_back(buffer, q_tiles());
}

Kernel DecodeCore::read_sinks_and_page_table(DataMover& core) const {
  if (sink_ != nullptr) {
    TensorPages& sinks = program_.input(SdpaDecode::Sink);
    co_await core.cb_reserve_back(*sink_, split_.q_rows);
    for (int64_t row = 0; row < split_.q_rows; ++row) sinks.read(core, row % sinks.spec().pages());
    co_await core.noc_async_read_barrier();
    core.cb_push_back(*sink_, split_.q_rows);
  }
  if (has(SdpaDecode::PageTable) && !program_.op().input(SdpaDecode::PageTable).in_l1_shards()) {
    TensorPages& table = program_.input(SdpaDecode::PageTable);
    table.read(core, heads_.first / split_.kv_heads / split_.head_groups % table.spec().pages());
    co_await core.noc_async_read_barrier();
  }
}

// Timing has no page table's values, so each user's blocks are taken to follow those of the user before.
int64_t DecodeCore::cache_page(const TensorSpec& cache, int64_t head, int64_t row) const {
  const int64_t user = head / split_.kv_heads / split_.head_groups;
  const int64_t block = (user * split_.capacity + row) / cache.height_tiles() % cache.dim(-4);
  const int64_t matrix = block * split_.kv_heads + head % split_.kv_heads;
  return (matrix * cache.height_tiles() + row % cache.height_tiles()) * cache.width_tiles();
}

Kernel DecodeCore::read_cache(DataMover& core, SdpaDecode::OperandName name, int64_t head, int64_t chunk) const {
  TensorPages& cache = program_.input(name);
  const bool keys = name == SdpaDecode::Key;
  CircularBuffer& buffer = keys ? *k_ : *v_;
  const int64_t width = cache.spec().width_tiles();
  const int64_t tiles = split_.k_rows * width;
  co_await core.cb_reserve_back(buffer, tiles);
  if (!keys && params().latent) {
    core.noc_async_copy_local(tiles, cache.page_size(), program_.step("local_read"));
  } else {
    // The threshold is worked out from the query's tiles. Keys that are not paged come column by column.
    const int64_t threshold = barrier_threshold(q_->page_size(), split_.active_cores());
    const bool by_columns = keys && !params().paged;
    const int64_t first_row = chunk * split_.k_rows;
    int64_t row_page = cache_page(cache.spec(), head, first_row);
    const int64_t pages = cache.spec().pages();
    for (int64_t tile = 0; tile < tiles; ++tile) {
      if (params().paged && tile % width == 0) {
        core.spend(program_.step("page_table_entry"));
        row_page = cache_page(cache.spec(), head, first_row + tile / width);
      }
      const int64_t in_order = params().paged ? tile % width : tile;
      cache.read(core,
                 (row_page + (by_columns ? tile % split_.k_rows * width + tile / split_.k_rows : in_order)) % pages);
      if ((tile + 1) % threshold == 0) co_await core.noc_async_read_barrier();
    }
  }
  co_await core.noc_async_read_barrier();
  core.cb_push_back(buffer, tiles);
}

Kernel DecodeCore::read_mask(DataMover& core, int64_t user, int64_t chunk) const {
  TensorPages& mask = program_.input(SdpaDecode::Mask);
  const int64_t threshold = barrier_threshold(q_->page_size(), split_.active_cores());
  co_await core.cb_reserve_back(*mask_, scores());
  for (int64_t tile = 0; tile < scores(); ++tile) {
    const int64_t row = user * split_.q_rows + tile / split_.k_rows;
    const int64_t column = chunk * split_.k_rows + tile % split_.k_rows;
    mask.read(core, (row * mask.spec().width_tiles() + column) % mask.spec().pages());
    if ((tile + 1) % threshold == 0) co_await core.noc_async_read_barrier();
  }
  co_await core.noc_async_read_barrier();
  core.cb_push_back(*mask_, scores());
}

}  // namespace tensim::kernels
