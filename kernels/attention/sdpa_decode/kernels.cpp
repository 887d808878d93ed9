// A user's query heads are the rows of a tile, and the cache is split between cores.

#include <algorithm>
#include <numeric>

#include "kernels/attention/flash_attention.h"
#include "kernels/attention/sdpa_decode/op.h"
#include "kernels/core/program.h"

namespace tensim::kernels {
namespace {

struct DecodeCore {
  FlashAttention flash;
  Semaphore& arrived;
  int64_t cores = 1;
  Range heads;   // KV heads, counted through the users.
  Range chunks;  // Of each head's cache.
  std::optional<LogicalCore> reducer;
  int64_t helpers = 0;  // Cores that send their part of each head to this one.
  CircularBuffer* parts = nullptr;

  [[nodiscard]] int64_t users() const { return flash.program.input(SdpaDecode::Query).spec().batches(); }
  [[nodiscard]] int64_t user_of(int64_t head) const {
    return head / flash.program.input(SdpaDecode::Key).spec().dim(-3);
  }
  [[nodiscard]] bool has_mask() const { return flash.program.op().has(SdpaDecode::Mask); }
  [[nodiscard]] int64_t out_tiles() const { return flash.q_rows * flash.value_width; }

  Kernel read(DataMover& core) const {
    Program& program = flash.program;
    const TensorSpec& keys = program.input(SdpaDecode::Key).spec();
    const int64_t rows_per_head = std::max<int64_t>(keys.rows() / kTileSide / (users() * keys.dim(-3)), 1);
    // The position comes first.
    core.noc_async_read(sim::NocAddress::in_dram(0), program.board().dram.alignment);
    co_await core.noc_async_read_barrier();
    for (int64_t head = heads.first; head < heads.end(); ++head) {
      const auto cache = [&](SdpaDecode::OperandName name) {
        const int64_t width = program.input(name).spec().width_tiles();
        return TileMatrix{&program.input(name), head * rows_per_head * width, rows_per_head, width};
      };
      const Range queries{0, flash.q_rows};
      co_await flash.read(core, nth_matrix(program.input(SdpaDecode::Query), user_of(head)), *flash.q, queries, cores);
      for (int64_t chunk = chunks.first; chunk < chunks.end(); ++chunk) {
        const Range rows{chunk * flash.k_rows, flash.k_rows};
        co_await flash.read(core, cache(SdpaDecode::Key), *flash.k, rows, cores);
        if (has_mask()) {
          TensorPages& mask = program.input(SdpaDecode::Mask);
          const int64_t user = mask.spec().batches() > 1 ? user_of(head) : 0;
          co_await flash.read(core, nth_matrix(mask, user), *flash.mask, queries, cores, rows);
        }
        co_await flash.read(core, cache(SdpaDecode::Value), *flash.v, rows, cores);
      }
    }
  }

  Kernel compute(ComputeEngine& core) const {
    for (int64_t head = 0; head < heads.count; ++head) {
      for (int64_t chunk = 0; chunk < chunks.count; ++chunk) co_await flash.attend(core, chunk == 0, has_mask());
      for (int64_t helper = 0; helper < helpers; ++helper) {
        co_await core.cb_wait_front(*parts, 1);
        co_await flash.rescale(core);
        core.cb_pop_front(*parts, 1);
      }
      co_await flash.finish(core);
    }
  }

  // Each KV head's result is some rows of the user's output tiles.
  Kernel write(DataMover& core) const {
    Program& program = flash.program;
    TensorPages& output = program.output();
    const Bytes share(output.page_size().count / program.input(SdpaDecode::Key).spec().dim(-3));
    core.spend(program.step("scaler_tile") * 2);
    for (int64_t head = heads.first; head < heads.end(); ++head) {
      for (int64_t helper = 0; helper < helpers; ++helper) {
        co_await core.noc_semaphore_wait(arrived, 1);
        co_await core.cb_reserve_back(*parts, 1);
        core.cb_push_back(*parts, 1);
      }
      co_await core.cb_wait_front(*flash.out, out_tiles());
      if (reducer) {
        core.noc_async_write(core.l1_of(*reducer), tile_size(DataType::BFloat16) * (out_tiles() + 2 * flash.q_rows));
        core.noc_semaphore_inc(arrived, *reducer);
      } else {
        for (int64_t tile = 0; tile < out_tiles(); ++tile) {
          output.write(core, user_of(head) * out_tiles() + tile, share);
        }
      }
      co_await core.noc_async_write_barrier();
      core.cb_pop_front(*flash.out, out_tiles());
    }
  }
};

}  // namespace

void build(const SdpaDecode& params, Program& program) {
  const TensorSpec& q = program.input(SdpaDecode::Query).spec();
  const TensorSpec& keys = program.input(SdpaDecode::Key).spec();
  const GridSize grid = params.grid.value_or(program.grid());
  if (!q.tiled() || !keys.tiled() || grid.cores() < 1) throw Error("attention needs tiled inputs, and a grid");
  const int64_t heads = q.batches() * keys.dim(-3);
  const int64_t capacity = std::max<int64_t>(keys.rows() / kTileSide / heads, 1);
  const int64_t rows = params.position ? std::clamp<int64_t>(*params.position / kTileSide + 1, 1, capacity) : capacity;
  constexpr int64_t kMostRows = 16;
  const int64_t usual_rows = std::min(rows, params.paged ? program.dst_tiles() : std::gcd(capacity, kMostRows));
  const int64_t k_rows = params.k_chunk > 0 ? ceil_div(params.k_chunk, kTileSide) : usual_rows;
  const int64_t chunks = ceil_div(rows, k_rows);

  const int64_t cores_per_user = std::max<int64_t>(grid.cores() / q.batches(), 1);
  int64_t cores_per_head = std::clamp<int64_t>(cores_per_user / keys.dim(-3), 1, chunks);
  if (params.max_cores_per_head > 0) cores_per_head = std::min(cores_per_head, params.max_cores_per_head);
  const int64_t heads_per_core = std::max(ceil_div(keys.dim(-3), cores_per_user), ceil_div(heads, grid.cores()));
  const int64_t teams = ceil_div(heads, heads_per_core);
  Semaphore& arrived = program.semaphore("arrived");

  for (int64_t team = 0; team < teams; ++team) {
    const std::vector<Share> shares = split_work(chunks, {static_cast<int>(cores_per_head), 1});
    const LogicalCore leader = nth_core(team * cores_per_head, grid, CoreOrder::AlongRows);
    for (int64_t member = 0; member < cores_per_head; ++member) {
      const LogicalCore core = nth_core(team * cores_per_head + member, grid, CoreOrder::AlongRows);
      const auto& plan = program.keep(DecodeCore{
          FlashAttention(program, core, q.height_tiles(), k_rows, program.op().has(SdpaDecode::Mask),
                         params.approximate_exp),
          arrived, teams * cores_per_head, Range{team * heads_per_core, heads_per_core}.clipped(heads),
          shares[member].units, member > 0 ? std::optional(leader) : std::nullopt, member == 0 ? cores_per_head - 1 : 0,
          &program.buffer(core, "parts", 1,
                          tile_size(DataType::BFloat16) * (q.height_tiles() * (q.width_tiles() + 2)))});
      program.other_buffers(core, q.height_tiles() * (10 + cores_per_head * (q.width_tiles() + 2)));
      program.reader(core, &DecodeCore::read, plan);
      program.compute(core, &DecodeCore::compute, plan);
      program.writer(core, &DecodeCore::write, plan);
    }
  }
  program.set_l1_advice("Use a smaller k_chunk.");
}

}  // namespace tensim::kernels
