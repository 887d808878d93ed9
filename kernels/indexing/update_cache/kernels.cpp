// Each core patches one row in the tiles that hold the position.

#include "kernels/attention/head_tiles.h"
#include "kernels/core/flushed_writes.h"
#include "kernels/core/passes.h"
#include "kernels/indexing/caches.h"
#include "kernels/indexing/update_cache/op.h"

namespace tensim::kernels {
namespace {

constexpr int64_t kQuickBlock = 4;

// A position is one row within a row of tiles. So those tiles are read, untilized, patched, tilized and written back.
struct CacheUpdate {
  Program& program;
  TensorPages& old_cache;
  TensorPages& new_cache;
  bool paged = false;
  Range units;                 // Of the update: users if paged, and else heads.
  bool local = false;          // Whether they are in this core's shard.
  std::vector<int64_t> lines;  // The first cache page of each row of tiles to patch, unit by unit.
  int64_t group = 1;           // Lines that go through together.
  CircularBuffer& update;
  CircularBuffer& update_rows;
  CircularBuffer& cached;
  CircularBuffer& rows;
  CircularBuffer& patched;
  CircularBuffer& out;

  [[nodiscard]] const TensorSpec& update_spec() const { return program.op().input(UpdateCache::Update); }
  [[nodiscard]] int64_t width() const { return old_cache.spec().width_tiles(); }
  [[nodiscard]] int64_t unit_tiles() const { return update_spec().height_tiles() * width(); }
  [[nodiscard]] int64_t unit_lines() const { return std::ssize(lines) / units.count; }

  // The position, and then the user's row of the page table.
  Kernel read_indices(DataMover& core) const {
    for (const auto name : {UpdateCache::Positions, UpdateCache::PageTable}) {
      if (!program.op().has(name)) continue;
      TensorPages& indices = program.input(name);
      core.spend(program.board().risc.buffer_call * 2 + program.step("page_table_entry"));
      if (indices.spec().in_l1_shards()) continue;  // Each core has them already.
      indices.read(core, name == UpdateCache::PageTable ? units.first % indices.spec().pages() : 0);
      co_await core.noc_async_read_barrier();
    }
  }

  Kernel read(DataMover& core) const {
    co_await read_indices(core);
    for (int64_t line = 0; line < std::ssize(lines); line += group) {
      if (!local && line % unit_lines() == 0) {
        const Range tiles{(units.first + line / unit_lines()) * unit_tiles(), unit_tiles()};
        co_await read_pages(core, {program.input(UpdateCache::Update), tiles, update, width()});
      }
      const PageOf page_of = [&](int64_t tile) { return lines[line + tile / width()] + tile % width(); };
      co_await read_pages(core, {old_cache, {0, group * width()}, cached, group * width(), page_of});
    }
  }

  // Blackhole has a quick routine for 16-bit rows of two tiles or more, which packs them as it does tiles.
  Kernel untilize(ComputeEngine& core, CircularBuffer& from, CircularBuffer& to, int64_t count) const {
    core.reconfigure();
    if (program.board().architecture != "blackhole" || width() < 2 || program.compute_config().fp32_dest_acc) {
      co_await untilize_rows(core, {from, to, count, width(), program.dst_tiles()});
      co_return;
    }
    for (int64_t row = 0; row < count; ++row) {
      co_await core.cb_wait_front(from, width());
      co_await run_pass(core, {.a = &from, .out = &to}, width(), kQuickBlock);
    }
  }

  // Blackhole's fast tilize unpacks 16-bit rows as a copy does.
  Kernel tilize(ComputeEngine& core) const {
    core.reconfigure();
    const ComputeConfig& config = program.compute_config();
    if (program.board().architecture != "blackhole" || config.fp32_dest_acc || config.dst_full_sync) {
      co_await tilize_rows(core, {patched, out, group, width(), program.dst_tiles()});
      co_return;
    }
    for (int64_t row = 0; row < group; ++row) {
      co_await core.cb_wait_front(patched, width());
      co_await run_pass(core, {.a = &patched, .out = &out}, width(), kQuickBlock);
    }
  }

  Kernel compute(ComputeEngine& core) const {
    for (int64_t line = 0; line < std::ssize(lines); line += group) {
      if (line % unit_lines() == 0 && update_spec().tiled())
        co_await untilize(core, update, update_rows, update_spec().height_tiles());
      co_await untilize(core, cached, rows, group);
      co_await tilize(core);
    }
  }

  Kernel write(DataMover& core) const {
    CircularBuffer& source = update_spec().tiled() ? update_rows : update;
    const Bytes row = element_size(program.intermediate_type()) * (width() * kTileSide);
    for (int64_t line = 0; line < std::ssize(lines); line += group) {
      if (line % unit_lines() == 0) co_await core.cb_wait_front(source, unit_tiles());
      for (int64_t done = 0; done < group; ++done) {
        co_await core.cb_wait_front(rows, width());
        co_await core.cb_reserve_back(patched, width());
        core.noc_async_copy_local(1, row, program.step("local_read"));
        co_await core.noc_async_read_barrier();
        core.cb_push_back(patched, width());
        core.cb_pop_front(rows, width());
      }
      for (int64_t done = 0; done < group; ++done)
        co_await flush_pages(core, {new_cache, {lines[line + done], width()}, out, width()});
      if (paged) co_await core.noc_async_write_barrier();
      if ((line + group) % unit_lines() == 0) core.cb_pop_front(source, unit_tiles());
    }
    co_await core.noc_async_write_barrier();
  }
};

// The paged form has a user to a core, which goes through the heads. The other has a head to a core, which goes through
// the users in pairs.
void start_update(Program& program, bool paged, Share share, bool local, TensorPages* second_cache) {
  const TensorSpec& cache = program.input().spec();
  TensorPages& update = program.input(UpdateCache::Update);
  const auto [core, units] = share;
  const int64_t heads = cache.dim(-3);
  const int64_t users = paged ? update.spec().dim(-3) : std::min(cache.dim(-4), update.spec().dim(-2));
  const int64_t width = cache.width_tiles();
  const int64_t head_pages = cache.height_tiles() * width;
  const int64_t user_stride = std::max<int64_t>(cache.dim(-4) / users, 1) * heads * head_pages;
  std::vector<int64_t> lines;
  for (int64_t unit = units.first; unit < units.end(); ++unit) {
    for (int64_t other = 0; other < (paged ? heads : users); ++other) {
      const auto [user, head] = paged ? std::pair(unit, other) : std::pair(other, unit);
      lines.push_back((user * user_stride + head * head_pages) % cache.pages());
    }
  }
  const int64_t group = !paged && users % 2 == 0 ? 2 : 1;
  const int64_t unit_tiles = update.spec().height_tiles() * width;
  const int64_t tiles = 2 * group * width;
  const DataType between = program.intermediate_type();
  const auto& plan = program.keep(
      CacheUpdate{program, second_cache != nullptr ? *second_cache : program.input(),
                  second_cache != nullptr ? *second_cache : program.output(), paged, units, local, lines, group,
                  local ? program.input_shard(core, update, units.count * unit_tiles)
                        : program.buffer(core, "update", 2 * width, update.spec().dtype),
                  program.buffer(core, "update rows", std::max(tiles, unit_tiles), between),
                  program.buffer(core, "cached", tiles, cache.dtype), program.buffer(core, "rows", tiles, between),
                  program.alias(core, "patched", tiles, between),
                  program.buffer(core, "out", (paged ? std::min(users, kTileSide) : kTileSide) * width, cache.dtype)});
  if (paged && program.op().has(UpdateCache::Positions)) program.buffer(core, "positions", 1, DataType::Int32);
  if (program.op().has(UpdateCache::PageTable)) {
    program.buffer(core, "page table", 1,
                   round_up(program.input(UpdateCache::PageTable).page_size(), program.board().dram.alignment));
  }
  program.reader(core, &CacheUpdate::read, plan);
  program.compute(core, &CacheUpdate::compute, plan);
  program.writer(core, &CacheUpdate::write, plan);
}

}  // namespace

void build(const UpdateCache& params, Program& program) {
  program.set_compute(
      compute_for_formats({program.op().params, {program.input().spec()}, {program.op().inputs.at(1)}}));
  TensorPages& update = program.input(UpdateCache::Update);
  check_cache(program.input().spec(), update.spec());
  std::vector<Share> shares = split_work(update.spec().batches(), program.grid(), CoreOrder::AlongRows);
  const bool local = update.spec().in_l1_shards() && update.shards().all().size() == shares.size();
  if (!local && !update.spec().tiled()) throw Error("a row-major update needs a shard for each user");
  std::vector<LogicalCore> cores;
  for (size_t i = 0; i < shares.size(); ++i) {
    cores.push_back(local ? update.shards().all()[i].core : shares[i].core);
    start_update(program, params.paged, {cores.back(), shares[i].units}, local, nullptr);
  }
  if (!params.fused) return;
  TensorPages& second = program.scratch(program.input().spec());
  const std::vector<LogicalCore> others = cores_beside(cores, cores.size(), program.grid());
  for (size_t i = 0; i < others.size(); ++i)
    start_update(program, params.paged, {others[i], shares[i].units}, local, &second);
}

}  // namespace tensim::kernels
