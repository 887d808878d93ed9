// Keys and values are read again for every chunk of queries.

#include "kernels/attention/flash_attention.h"
#include "kernels/attention/sdpa/op.h"
#include "kernels/core/streams.h"

namespace tensim::kernels {
namespace {

struct QueryChunk {
  int64_t head;  // Counted through the batches.
  int64_t index;
};

struct PrefillCore {
  FlashAttention flash;
  bool causal;
  int64_t cores;
  std::vector<QueryChunk> chunks;

  [[nodiscard]] const TensorSpec& spec(Sdpa::OperandName input) const { return flash.program.input(input).spec(); }
  [[nodiscard]] bool has_mask() const { return flash.program.op().has(Sdpa::Mask); }
  [[nodiscard]] int64_t key_chunks(QueryChunk chunk) const {
    const int64_t rows = spec(Sdpa::Key).height_tiles();
    return ceil_div(causal ? std::min((chunk.index + 1) * flash.q_rows, rows) : rows, flash.k_rows);
  }
  [[nodiscard]] bool masked(QueryChunk chunk, int64_t key_chunk) const {
    return has_mask() || (causal && (key_chunk + 1) * flash.k_rows > chunk.index * flash.q_rows);
  }

  // Users, or heads, may share one.
  [[nodiscard]] TileMatrix mask_of(int64_t head) const {
    const TensorSpec& mask = spec(Sdpa::Mask);
    const int64_t heads = spec(Sdpa::Query).dim(-3);
    const int64_t user = mask.dim(-4) > 1 ? head / heads : 0;
    return nth_matrix(flash.program.input(Sdpa::Mask), user * mask.dim(-3) + (mask.dim(-3) > 1 ? head % heads : 0));
  }

  Kernel read(DataMover& core) const {
    Program& program = flash.program;
    const int64_t queries_per_key_head = std::max<int64_t>(spec(Sdpa::Query).batches() / spec(Sdpa::Key).batches(), 1);
    for (const QueryChunk chunk : chunks) {
      const Range queries{chunk.index * flash.q_rows, flash.q_rows};
      const int64_t key_head = chunk.head / queries_per_key_head;
      co_await flash.read(core, nth_matrix(program.input(Sdpa::Query), chunk.head), *flash.q, queries, cores);
      for (int64_t key_chunk = 0; key_chunk < key_chunks(chunk); ++key_chunk) {
        const Range keys{key_chunk * flash.k_rows, flash.k_rows};
        co_await flash.read(core, nth_matrix(program.input(Sdpa::Key), key_head), *flash.k, keys, cores);
        if (has_mask()) co_await flash.read(core, mask_of(chunk.head), *flash.mask, queries, cores, keys);
        co_await flash.read(core, nth_matrix(program.input(Sdpa::Value), key_head), *flash.v, keys, cores);
      }
    }
  }

  Kernel compute(ComputeEngine& core) const {
    for (const QueryChunk chunk : chunks) {
      for (int64_t key_chunk = 0; key_chunk < key_chunks(chunk); ++key_chunk) {
        co_await flash.attend(core, key_chunk == 0, masked(chunk, key_chunk));
      }
      co_await flash.finish(core);
    }
  }

  Kernel write(DataMover& core) const {
    Program& program = flash.program;
    core.spend(program.step("scaler_tile") * 2);
    for (const QueryChunk chunk : chunks) {
      for (int64_t key_chunk = 0; key_chunk < key_chunks(chunk) && !has_mask(); ++key_chunk) {
        if (masked(chunk, key_chunk)) co_await flash.make_mask(core);
      }
      const int64_t rows = spec(Sdpa::Query).height_tiles();
      co_await core.cb_wait_front(*flash.out, flash.q_rows * flash.value_width);
      TileMatrix{&program.output(), chunk.head * rows * flash.value_width, rows, flash.value_width}.write(
          core, {chunk.index * flash.q_rows, flash.q_rows}, {0, flash.value_width});
      co_await core.noc_async_write_barrier();
      core.cb_pop_front(*flash.out, flash.q_rows * flash.value_width);
    }
  }
};

}  // namespace

// Cores go to batches first, then to heads, then to chunks of queries.
void build(const Sdpa& params, Program& program) {
  const TensorSpec& q = program.input(Sdpa::Query).spec();
  const GridSize grid = params.grid.value_or(program.grid());
  if (!q.tiled() || params.q_chunk < 1 || params.k_chunk < 1 || grid.cores() < 1) {
    throw Error("attention needs tiled inputs, and chunks and a grid of at least 1");
  }
  const int64_t q_rows = std::min(ceil_div(params.q_chunk, kTileSide), q.height_tiles());
  const int64_t k_rows = std::min(ceil_div(params.k_chunk, kTileSide), program.input(Sdpa::Key).spec().height_tiles());
  const int64_t heads = q.dim(-3);
  const int64_t batches = q.batches() / heads;
  const int64_t chunks = ceil_div(q.height_tiles(), q_rows);
  const int64_t batch_ways = std::min<int64_t>(batches, grid.cores());
  const int64_t head_ways = std::min(grid.cores() / batch_ways, heads);
  const int64_t chunk_ways = std::min(grid.cores() / (batch_ways * head_ways), chunks);
  const auto part = [](int64_t index, int64_t total, int64_t ways) {
    return Range{index * ceil_div(total, ways), ceil_div(total, ways)}.clipped(total);
  };

  for (int64_t i = 0; i < batch_ways * head_ways * chunk_ways; ++i) {
    const Range my_batches = part(i / (head_ways * chunk_ways), batches, batch_ways);
    const Range my_heads = part(i / chunk_ways % head_ways, heads, head_ways);
    const Range my_chunks = part(i % chunk_ways, chunks, chunk_ways);
    // Causal work grows with the chunk's position, so early chunks are paired with late ones.
    const bool paired = params.causal && my_chunks.count % 2 == 0 && chunks % chunk_ways == 0;
    std::vector<QueryChunk> work;
    for (int64_t head = 0; head < my_batches.count * my_heads.count; ++head) {
      for (int64_t chunk = my_chunks.first; chunk < my_chunks.end(); ++chunk) {
        const int64_t balanced = chunk % 2 == 0 ? chunk / 2 : chunks - 1 - chunk / 2;
        work.push_back({(my_batches.first + head / my_heads.count) * heads + my_heads.first + head % my_heads.count,
                        paired ? balanced : chunk});
      }
    }
    if (work.empty()) continue;
    const LogicalCore core = nth_core(i, grid, CoreOrder::AlongRows);
    const bool masks = params.causal || program.op().has(Sdpa::Mask);
    const auto& plan =
        program.keep(PrefillCore{FlashAttention(program, core, q_rows, k_rows, masks, params.approximate_exp),
                                 params.causal, grid.cores(), work});
    // With a 32-bit Dst, the scores and the sums are 32-bit too.
    program.other_buffers(core, 3 + q_rows + (program.compute_config().fp32_dest_acc ? q_rows * (k_rows + 2) : 0));
    program.reader(core, &PrefillCore::read, plan);
    program.compute(core, &PrefillCore::compute, plan);
    program.writer(core, &PrefillCore::write, plan);
  }
  program.set_l1_advice("Use smaller chunks.");
}

}  // namespace tensim::kernels
