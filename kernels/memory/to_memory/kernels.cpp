// Copies between interleaved and sharded memory, and from one sharding to another.

#include "kernels/core/passes.h"
#include "kernels/memory/to_memory/op.h"
#include "kernels/shape/page_streams.h"

namespace tensim::kernels {
namespace {

Kernel read_tiles_into_shard(DataMover& core, Program& program, const Shard& shard, CircularBuffer& buffer) {
  TensorPages& input = program.input();
  const int64_t threshold = barrier_threshold(input.page_size(), std::ssize(program.output().shards().all()));
  const int64_t width = input.spec().width_tiles();
  const Range rows = shard.rows.clipped(input.spec().rows() / kTileSide);
  int64_t in_flight = 0;
  for (int64_t row = rows.first; row < rows.end(); ++row) {
    for (int64_t column = shard.columns.first; column < shard.columns.clipped(width).end(); ++column) {
      input.read(core, row * width + column);
      if (++in_flight % threshold == 0) co_await core.noc_async_read_barrier();
    }
  }
  co_await core.noc_async_read_barrier();
  core.cb_push_back(buffer, buffer.pages());
}

// DRAM can be read only to an address of the same alignment. Otherwise each row goes by way of a scratch page, as it
// always does on Blackhole.
Kernel read_rows_into_shard(DataMover& core, Program& program, const Shard& shard, CircularBuffer& buffer) {
  TensorPages& input = program.input();
  const sim::Board& board = program.board();
  const Bytes element = element_size(input.spec().dtype);
  const Bytes size = element * shard.columns.clipped(input.spec().padded_width()).count;
  const bool misaligned = (element * program.output().shards().width()).count % board.dram.alignment.count != 0;
  const bool by_scratch = input.spec().in_dram() && (misaligned || board.dram.rows_through_scratch);
  const Range rows = shard.rows.clipped(input.spec().rows());
  for (int64_t row = rows.first; row < rows.end(); ++row) {
    co_await core.room_to_read();
    input.read(core, row, size, shard.columns.first);
    if (!by_scratch) continue;
    co_await core.noc_async_read_barrier();
    core.noc_async_copy_local(1, size, board.risc.read_issue);
  }
  co_await core.noc_async_read_barrier();
  core.cb_push_back(buffer, buffer.pages());
}

Kernel write_from_shard(DataMover& core, Program& program, const Shard& shard, CircularBuffer& buffer) {
  TensorPages& output = program.output();
  const TensorSpec& spec = output.spec();
  co_await core.cb_wait_front(buffer, buffer.pages());
  if (spec.tiled()) {
    TileMatrix{&output, 0, spec.rows() / kTileSide, spec.width_tiles()}.write(core, shard.rows, shard.columns);
  } else {
    const Bytes size = element_size(spec.dtype) * shard.columns.clipped(spec.padded_width()).count;
    for (int64_t row = shard.rows.first; row < shard.rows.clipped(spec.rows()).end(); ++row) {
      co_await core.room_to_write();
      output.write(core, row, size, shard.columns.first);
    }
  }
  co_await core.noc_async_write_barrier();
  core.cb_pop_front(buffer, buffer.pages());
}

// Reads each contiguous run of the new shard from the core that holds it. The two RISCs take half the rows each.
Kernel gather_shard(DataMover& core, Program& program, const Shard& shard, Range rows) {
  TensorPages& input = program.input();
  const Bytes unit = input.spec().tiled() ? input.page_size() : element_size(input.spec().dtype);
  const bool same_width = input.shards().width() == program.output().shards().width();
  const Cycles step = program.step("reshard_run");
  for (const Shard& source : input.shards().all()) {
    const Range shared_rows = rows.overlap(source.rows);
    const Range columns = shard.columns.overlap(source.columns);
    if (shared_rows.count == 0 || columns.count == 0) continue;
    const int64_t runs = same_width ? 1 : shared_rows.count;
    for (int64_t run = 0; run < runs; ++run) {
      co_await core.room_to_read();
      core.spend(step);
      core.noc_async_read(core.l1_of(source.core), unit * (columns.count * shared_rows.count / runs));
    }
    input.note(shared_rows, columns);
    program.output().note(shared_rows, columns);
  }
  co_await core.noc_async_read_barrier();
}

// A change of format puts a compute pass between the shard and the NoC.
void build_one_sided(Program& program, bool to_shards) {
  TensorPages& input = program.input();
  TensorPages& output = program.output();
  const ShardGrid& shards = (to_shards ? output : input).shards();
  const bool converts = input.spec().dtype != output.spec().dtype;
  const int64_t tiles = shards.tiles();
  for (const Shard& whole : shards.all()) {
    Shard& shard = program.keep(whole);
    if (!input.spec().tiled()) shard.rows = program.loop(shard.rows.clipped(input.spec().rows()));
    CircularBuffer& local =
        to_shards ? program.output_shard(shard.core, output, tiles) : program.input_shard(shard.core, input, tiles);
    CircularBuffer& staged =
        converts ? program.buffer(shard.core, "converted", tiles, (to_shards ? input : output).spec().dtype) : local;
    if (converts) {
      const Pass pass{.a = to_shards ? &staged : &local, .out = to_shards ? &local : &staged};
      program.compute(shard.core, run_pass, pass, tiles, 1);
    }
    if (to_shards) {
      program.reader(shard.core, input.spec().tiled() ? read_tiles_into_shard : read_rows_into_shard, program, shard,
                     staged);
    } else {
      program.writer(shard.core, write_from_shard, program, shard, staged);
    }
  }
}

// A clone of shards copies each page within its core, to a buffer and out again.
Kernel clone_shard(DataMover& core, Program& program, const Shard& shard) {
  const TensorSpec& spec = program.input().spec();
  const Bytes page = spec.tiled() ? spec.page_size() : element_size(spec.dtype) * shard.columns.count;
  const int64_t pages = shard.rows.count * (spec.tiled() ? shard.columns.count : 1);
  for (int64_t copy = 0; copy <= pages; ++copy) {
    core.noc_async_copy_local(1, page, program.step("local_read"));
    co_await core.noc_async_read_barrier();
  }
  program.input().note(shard.rows, shard.columns);
  program.output().note(shard.rows, shard.columns);
}

// A page at a time, over the whole grid. Only the kernels for tiles that change memory do not wait for each write.
void build_copy(const ToMemory& params, Program& program) {
  TensorPages& input = program.input();
  TensorPages& output = program.output();
  const bool flushes = !params.clones && input.spec().tiled() && input.spec().memory != output.spec().memory;
  const bool converts = input.spec().tiled() && input.spec().dtype != output.spec().dtype;
  for (const auto& [core, pages] : program.deal(output.spec().pages())) {
    CircularBuffer& in = program.buffer(core, "pages", 2, input.page_size());
    CircularBuffer& out = converts ? program.buffer(core, "converted", 2, output.page_size()) : in;
    program.reader(core, read_pages, Stream{input, pages, in});
    if (converts) program.compute(core, run_pass, Pass{.a = &in, .out = &out}, pages.count, 1);
    program.writer(core, flushes ? send_pages : write_pages, Stream{output, pages, out});
  }
}

}  // namespace

void build(const ToMemory& params, Program& program) {
  program.set_compute(compute_for_formats(program.op()));
  const TensorSpec& input = program.input().spec();
  const TensorSpec& output = program.output().spec();
  if (input.layout != output.layout) throw Error("a copy cannot change the layout");
  if (input.in_l1_shards() != output.in_l1_shards()) {
    build_one_sided(program, output.in_l1_shards());
  } else if (params.clones && input.in_l1_shards()) {
    for (const Shard& shard : program.input().shards().all()) program.reader(shard.core, clone_shard, program, shard);
  } else if (input.in_l1_shards()) {
    for (const LogicalCore core : output.memory.shard->cores()) program.launch_on(core);
    for (const Shard& shard : program.output().shards().all()) {
      program.reader(shard.core, gather_shard, program, shard, shard.rows.first_half());
      program.writer(shard.core, gather_shard, program, shard, shard.rows.second_half());
    }
  } else {
    build_copy(params, program);
  }
}

}  // namespace tensim::kernels
