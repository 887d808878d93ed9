// Whole tiles are copied into the cache.

#include "kernels/core/flushed_writes.h"
#include "kernels/core/streams.h"
#include "kernels/indexing/caches.h"
#include "kernels/indexing/fill_cache/op.h"

namespace tensim::kernels {
namespace {

// The page table has a row for each user.
Kernel write_blocks(DataMover& core, Program& program, Range rows, CircularBuffer& buffer) {
  const TensorSpec& cache = program.input().spec();
  const TensorSpec& update = program.op().input(FillCache::Update);
  const int64_t length = update.height_tiles();
  const int64_t heads = update.dim(-3);
  if (program.op().has(FillCache::Users)) {
    program.input(FillCache::Users).read(core, 0);
    co_await core.noc_async_read_barrier();
  }
  for (int64_t row = rows.first; row < rows.end(); ++row) {
    const int64_t user = row / length / heads;
    if (program.op().has(FillCache::PageTable) && (row == rows.first || row % (length * heads) == 0)) {
      TensorPages& table = program.input(FillCache::PageTable);
      table.read(core, user % table.spec().pages());
      co_await core.noc_async_read_barrier();
    }
    // Timing has no page table's values, so the blocks are taken in their order.
    const int64_t block = user * ceil_div(length, cache.height_tiles()) + row % length / cache.height_tiles();
    const int64_t matrix = (block * heads + row / length % heads) % cache.batches();
    const int64_t first = (matrix * cache.height_tiles() + row % length % cache.height_tiles()) * cache.width_tiles();
    core.spend(program.step("page_table_entry"));
    co_await write_pages(core, {program.output(), {first, cache.width_tiles()}, buffer, cache.width_tiles()});
  }
}

// A row of tiles to each barrier.
void fill_blocks(Program& program) {
  TensorPages& update = program.input(FillCache::Update);
  const int64_t width = update.spec().width_tiles();
  for (const auto& [core, rows] : program.deal(update.spec().rows() / kTileSide, CoreOrder::AlongRows)) {
    CircularBuffer& buffer = program.buffer(core, "tiles", 2 * width, update.spec().dtype);
    if (program.op().has(FillCache::PageTable)) {
      program.buffer(core, "page table", 1,
                     round_up(program.input(FillCache::PageTable).page_size(), program.board().dram.alignment));
    }
    program.reader(core, read_pages, Stream{update, {rows.first * width, rows.count * width}, buffer, width});
    program.writer(core, write_blocks, program, rows, buffer);
  }
}

}  // namespace

// Rows of tiles are dealt out to the cores, unless shards have done that.
void build(const FillCache& params, Program& program) {
  const TensorSpec& cache = program.input().spec();
  TensorPages& update = program.input(FillCache::Update);
  check_cache(cache, update.spec());
  if (!update.spec().tiled()) throw Error("a cache is filled from tiles");
  if (params.paged) {
    fill_blocks(program);
    return;
  }
  const int64_t width = cache.width_tiles();
  const int64_t stride = std::max(cache.height_tiles(), update.spec().height_tiles()) * width;
  if (update.spec().batches() * stride > cache.pages())
    throw Error("cannot write {} into a cache of {}", to_string(update.spec().shape), to_string(cache.shape));
  const PageOf page_of = IndexMap({{update.spec().batches(), stride}, {update.spec().height_tiles() * width, 1}});
  const bool local = update.spec().in_l1_shards() && update.shards().across() == 1;
  std::vector<Share> shares;
  if (local) {
    for (const Shard& shard : update.shards().all()) shares.push_back({shard.core, shard.rows});
  } else {
    shares = program.deal(update.spec().rows() / kTileSide, CoreOrder::AlongRows);
  }
  for (const auto& [core, rows] : shares) {
    const Range tiles{rows.first * width, rows.count * width};
    CircularBuffer& buffer =
        local ? program.input_shard(core, update, tiles.count) : program.buffer(core, "tiles", 2, update.spec().dtype);
    if (!local) program.reader(core, read_pages, Stream{update, tiles, buffer});
    program.writer(core, send_pages, Stream{program.output(), tiles, buffer, 1, page_of});
  }
}

}  // namespace tensim::kernels
