// Each core patches one row in the tiles that hold the position.

#include "kernels/core/passes.h"
#include "kernels/core/streams.h"
#include "kernels/indexing/caches.h"
#include "kernels/indexing/update_cache/op.h"

namespace tensim::kernels {
namespace {

// A position is one row within a row of tiles. So those tiles are read, untilized, patched, tilized and written back.
struct CacheUpdate {
  Program& program;
  Range update_tiles;          // Empty if they are in this core's shard.
  std::vector<int64_t> lines;  // The first cache page of each row of tiles to patch.
  CircularBuffer& update;
  CircularBuffer& update_rows;
  CircularBuffer& cached;
  CircularBuffer& rows;
  CircularBuffer& patched;
  CircularBuffer& out;

  [[nodiscard]] int64_t width() const { return program.input().spec().width_tiles(); }

  Kernel read(DataMover& core) const {
    co_await read_pages(core, {program.input(UpdateCache::Update), update_tiles, update, width()});
    if (program.op().has(UpdateCache::Positions)) {
      program.input(UpdateCache::Positions).read(core, 0);
      co_await core.noc_async_read_barrier();
    }
    for (const int64_t line : lines) co_await read_pages(core, {program.input(), {line, width()}, cached, width()});
  }

  Kernel compute(ComputeEngine& core) const {
    co_await untilize_rows(core, {update, update_rows, update.pages() / width(), width(), program.dst_tiles()});
    for (size_t line = 0; line < lines.size(); ++line) {
      core.reconfigure();
      co_await untilize_rows(core, {cached, rows, 1, width(), program.dst_tiles()});
      core.reconfigure();
      co_await tilize_rows(core, {patched, out, 1, width(), program.dst_tiles()});
    }
  }

  Kernel write(DataMover& core) const {
    co_await core.cb_wait_front(update_rows, update_rows.pages());
    for (const int64_t line : lines) {
      co_await core.cb_wait_front(rows, width());
      core.noc_async_copy_local(1, Bytes(2) * (width() * kTileSide), program.board().risc.read_issue);
      co_await core.noc_async_read_barrier();
      core.cb_pop_front(rows, width());
      core.cb_push_back(patched, width());
      co_await write_pages(core, {program.output(), {line, width()}, out, width()});
    }
  }
};

}  // namespace

// The paged form has a user to a core, which goes through the heads. The other has a head to a core.
void build(const UpdateCache& params, Program& program) {
  program.set_compute(compute_for_formats(program.op()));
  const TensorSpec& cache = program.input().spec();
  TensorPages& update = program.input(UpdateCache::Update);
  check_cache(cache, update.spec());
  const int64_t heads = cache.dim(-3);
  const int64_t users = params.paged ? update.spec().dim(-3) : std::min(cache.dim(-4), update.spec().dim(-2));
  const int64_t width = cache.width_tiles();
  const int64_t head_pages = cache.height_tiles() * width;
  const int64_t user_stride = std::max<int64_t>(cache.dim(-4) / users, 1) * heads * head_pages;
  const int64_t unit_tiles = update.spec().height_tiles() * width;

  std::vector<Share> shares = split_work(update.spec().batches(), program.grid(), CoreOrder::AlongRows);
  const bool local = update.spec().in_l1_shards() && update.shards().all().size() == shares.size();
  for (size_t i = 0; i < shares.size(); ++i) {
    const LogicalCore core = local ? update.shards().all()[i].core : shares[i].core;
    const Range units = shares[i].units;
    std::vector<int64_t> lines;
    for (int64_t unit = units.first; unit < units.end(); ++unit) {
      for (int64_t other = 0; other < (params.paged ? heads : users); ++other) {
        const auto [user, head] = params.paged ? std::pair(unit, other) : std::pair(other, unit);
        lines.push_back(user * user_stride + head * head_pages);
      }
    }
    const int64_t tiles = units.count * unit_tiles;
    const auto& plan = program.keep(CacheUpdate{
        program, local ? Range{} : Range{units.first * unit_tiles, tiles}, lines,
        local ? program.input_shard(core, update, tiles) : program.buffer(core, "update", tiles, update.spec().dtype),
        program.buffer(core, "update rows", tiles, program.intermediate_type()),
        program.buffer(core, "cached", 2 * width, cache.dtype),
        program.buffer(core, "rows", 2 * width, program.intermediate_type()),
        program.alias(core, "patched", 2 * width, program.intermediate_type()),
        program.buffer(core, "out", 2 * width, cache.dtype)});
    program.reader(core, &CacheUpdate::read, plan);
    program.compute(core, &CacheUpdate::compute, plan);
    program.writer(core, &CacheUpdate::write, plan);
  }
}

}  // namespace tensim::kernels
