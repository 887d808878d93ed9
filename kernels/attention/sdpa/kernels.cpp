// Keys and values are read again for every chunk of queries, unless a core that has the same head passes them on.

#include "kernels/attention/flash_attention.h"
#include "kernels/attention/sdpa/compute.h"
#include "kernels/core/streams.h"

namespace tensim::kernels {
namespace {

struct PrefillCore {
  Program& program;
  const PrefillChunks& chunks;
  PrefillShare share;
  PrefillBuffers buffers;
  Semaphore& wanted;
  Semaphore& passed;

  // How the keys and values for a chunk of queries come and go.
  struct Route {
    bool receives = false;
    bool sends = false;
  };

  // Groups of heads may share one of keys, or of values.
  [[nodiscard]] TileMatrix matrix_of(Sdpa::OperandName operand, int64_t head) const {
    TensorPages& tensor = program.input(operand);
    return nth_matrix(tensor, head * tensor.spec().batches() / chunks.heads);
  }

  // Users, or heads, may share one.
  [[nodiscard]] TileMatrix mask_of(int64_t head) const {
    const TensorSpec& mask = program.op().input(Sdpa::Mask);
    const int64_t heads = program.op().input(Sdpa::Query).dim(-3);
    return nth_matrix(program.input(Sdpa::Mask), head / heads % mask.dim(-4) * mask.dim(-3) + head % mask.dim(-3));
  }

  // With a barrier now and then if it is `paced`, so that all cores together do not flood the NoC. What lies past the
  // matrix is filled with zeros.
  Kernel load(DataMover& core, TileMatrix matrix, Range rows, Range columns, bool paced = true) const {
    const int64_t threshold = barrier_threshold(tile_size(program.op().input(Sdpa::Query).dtype), chunks.grid.cores());
    int64_t issued = 0;
    for (int64_t row = rows.first; row < std::min(rows.end(), matrix.rows); ++row) {
      for (int64_t column = columns.first; column < std::min(columns.end(), matrix.columns); ++column) {
        matrix.tensor->read(core, matrix.base + row * matrix.columns + column);
        if (++issued % threshold == 0 && paced) co_await core.noc_async_read_barrier();
      }
    }
    if (const int64_t padding = rows.count * columns.count - issued; padding > 0)
      core.noc_async_copy_local(padding, matrix.tensor->page_size(), program.board().risc.read_issue);
    co_await core.noc_async_read_barrier();
  }

  // In pushes of `together` rows, so that compute can start on the first.
  Kernel read_rows(DataMover& core, TileMatrix matrix, CircularBuffer& buffer, int64_t chunk, Range columns,
                   int64_t together) const {
    for (int64_t row = 0; row < chunks.q_rows; row += together) {
      co_await core.cb_reserve_back(buffer, together * columns.count);
      co_await load(core, matrix, {chunks.first_row(chunk) + row, together}, columns);
      core.cb_push_back(buffer, together * columns.count);
    }
  }

  Kernel read_queries(DataMover& core, int64_t chunk) const {
    return read_rows(core, matrix_of(Sdpa::Query, chunk / chunks.per_head), *buffers.q, chunk, {0, chunks.key_width},
                     chunks.scores.height);
  }

  // Gets a chunk of keys or values, and starts to send it on.
  Kernel fetch(DataMover& core, TileMatrix matrix, CircularBuffer& buffer, int64_t key_chunk, Route route) const {
    const int64_t tiles = chunks.k_rows * matrix.columns;
    co_await core.cb_reserve_back(buffer, tiles);
    if (route.receives && share.sender) {
      core.noc_semaphore_inc(wanted, *share.sender);
      co_await core.noc_semaphore_wait(passed, 1);
    } else {
      co_await load(core, matrix, {key_chunk * chunks.k_rows, chunks.k_rows}, {0, matrix.columns}, !route.sends);
    }
    if (route.receives || !route.sends) core.cb_push_back(buffer, tiles);
    if (!route.sends) co_return;
    co_await core.noc_semaphore_wait(wanted, share.receiver_count);
    if (!share.multicasts) {
      core.noc_async_write(core.l1_of(share.receivers.first), buffer.page_size() * tiles);
      co_return;
    }
    core.noc_async_write_multicast(share.receivers, buffer.page_size() * tiles, /*linked=*/true);
    core.noc_semaphore_set_multicast(passed, share.receivers);
    co_await core.noc_async_writes_flushed();
    core.cb_push_back(buffer, tiles);
  }

  Kernel finish_sending(DataMover& core, CircularBuffer& buffer, int64_t width, Route route) const {
    co_await core.noc_async_writes_flushed();
    if (!route.receives) core.cb_push_back(buffer, chunks.k_rows * width);
    core.noc_semaphore_inc(passed, share.receivers.first);
  }

  // The form for a 32-bit Dst needs the head's one value in the first column of each row of tiles.
  Kernel read_sink(DataMover& core, int64_t head) const {
    TensorPages& sinks = program.input(Sdpa::Sink);
    const int64_t tiles = chunks.streams ? 1 : chunks.q_rows;
    co_await core.cb_reserve_back(*buffers.sink, tiles);
    sinks.read(core, head % sinks.spec().pages());
    co_await core.noc_async_read_barrier();
    if (!chunks.streams) core.spend(program.step("element_store") * (tiles * kTileSide));
    core.cb_push_back(*buffers.sink, tiles);
  }

  Kernel read_chunk(DataMover& core, int64_t chunk, Range keys, Route route) const {
    const int64_t head = chunk / chunks.per_head;
    const bool queries_first = chunks.scores.height == chunks.q_rows;
    const bool unicasts = route.sends && !share.multicasts;
    if (buffers.sink != nullptr) co_await read_sink(core, head);
    if (queries_first) co_await read_queries(core, chunk);
    for (int64_t key_chunk = keys.first; key_chunk < keys.end(); ++key_chunk) {
      co_await fetch(core, matrix_of(Sdpa::Key, head), *buffers.k, key_chunk, route);
      if (chunks.has_mask)
        co_await read_rows(core, mask_of(head), *buffers.mask, chunk, {key_chunk * chunks.k_rows, chunks.k_rows}, 1);
      if (unicasts) co_await finish_sending(core, *buffers.k, chunks.key_width, route);
      if (!queries_first && key_chunk == keys.first) co_await read_queries(core, chunk);
      co_await fetch(core, matrix_of(Sdpa::Value, head), *buffers.v, key_chunk, route);
      if (unicasts) co_await finish_sending(core, *buffers.v, chunks.value_width, route);
    }
  }

  Kernel read(DataMover& core) const {
    const int64_t per_user = chunks.per_head * program.op().input(Sdpa::Query).dim(-3);
    int64_t chained = 0;
    for (const auto [chunk, keys] : share.visits) {
      if (program.op().has(Sdpa::PageTable) && (chunk == share.visits[0].chunk || chunk % per_user == 0)) {
        TensorPages& table = program.input(Sdpa::PageTable);
        table.read(core, chunk / per_user % table.spec().pages());
        co_await core.noc_async_read_barrier();
      }
      const bool in_chain = share.chained_head == chunk / chunks.per_head;
      co_await read_chunk(core, chunk, keys,
                          {in_chain && share.sender.has_value(), in_chain && chained < share.passes_on});
      chained += in_chain ? 1 : 0;
    }
  }

  // Word by word. The later ones are zeroed over the NoC. Half of a diagonal is then stored, and each element of a
  // window's edge is worked out.
  Kernel fill_patterns(DataMover& core) const {
    const Cycles tile = fill_cost(program.board(), buffers.mask->page_size());
    co_await core.cb_reserve_back(*buffers.mask, chunks.mask_patterns());
    core.spend(tile);
    for (int64_t pattern = 1; pattern < chunks.mask_patterns(); ++pattern) {
      core.noc_async_copy_local(1, buffers.mask->page_size(), program.board().risc.read_issue);
      co_await core.noc_async_read_barrier();
      core.spend(chunks.window > 0 ? program.step("element_store") * (kTileSide * kTileSide) : tile * 0.5);
    }
    core.cb_push_back(*buffers.mask, chunks.mask_patterns());
  }

  // It fills one tile, and copies it.
  Kernel make_mask(DataMover& core) const {
    const int64_t tiles = chunks.q_rows * chunks.k_rows;
    co_await core.cb_reserve_back(*buffers.mask, tiles);
    core.spend(fill_cost(program.board(), buffers.mask->page_size()));
    core.noc_async_copy_local(tiles, buffers.mask->page_size(), program.board().risc.read_issue);
    co_await core.noc_async_read_barrier();
    core.cb_push_back(*buffers.mask, tiles);
  }

  Kernel write_chunk(DataMover& core, int64_t chunk) const {
    const int64_t width = chunks.value_width;
    const int64_t together = chunks.streams ? chunks.values.height : chunks.q_rows;
    const TileMatrix matrix{&program.output(), chunk / chunks.per_head * chunks.query_rows * width, chunks.query_rows,
                            width};
    for (int64_t row = 0; row < chunks.q_rows; row += together) {
      co_await core.cb_wait_front(*buffers.out, together * width);
      matrix.write(core, {chunks.first_row(chunk) + row, together}, {0, width});
      co_await core.noc_async_writes_flushed();
      core.cb_pop_front(*buffers.out, together * width);
    }
    co_await core.noc_async_write_barrier();
  }

  Kernel write(DataMover& core) const {
    co_await core.cb_reserve_back(*buffers.constants, 2);
    core.spend(program.step("scaler_tile") * 2);
    core.cb_push_back(*buffers.constants, 2);
    if (chunks.mask_patterns() > 0) co_await fill_patterns(core);
    for (const PrefillChunks::Visit visit : share.visits) {
      const Range keys = chunks.makes_masks() ? visit.keys : Range();
      for (int64_t key_chunk = keys.first; key_chunk < keys.end(); ++key_chunk) {
        if (chunks.makes_mask(chunks.step(visit, key_chunk))) co_await make_mask(core);
      }
      co_await write_chunk(core, visit.chunk);
    }
  }
};

}  // namespace

void build(const Sdpa& params, Program& program) {
  const PrefillChunks& chunks = program.make<PrefillChunks>(params, program.op(), program.board());
  if (!program.input(Sdpa::Query).spec().tiled() || params.q_chunk < 1 || params.k_chunk < 1 || chunks.grid.cores() < 1)
    throw Error("attention needs tiled inputs, and chunks and a grid of at least 1");
  program.launch_on(chunks.grid);
  Semaphore& wanted = program.semaphore("wanted");
  Semaphore& passed = program.semaphore("passed");
  std::vector<PrefillShare> shares = share_chunks(chunks, program.board());
  plan_visits(shares, chunks, program);
  for (const PrefillShare& share : shares) {
    const PrefillBuffers buffers(program, share.core, chunks, std::min<int64_t>(shares[0].chunks.count, 2));
    const auto& plan = program.keep(PrefillCore{program, chunks, share, buffers, wanted, passed});
    program.reader(share.core, &PrefillCore::read, plan);
    program.compute(share.core, compute_prefill, program, chunks, plan.buffers, std::span(plan.share.visits));
    program.writer(share.core, &PrefillCore::write, plan);
  }
  program.set_l1_advice("Use smaller chunks.");
}

}  // namespace tensim::kernels
