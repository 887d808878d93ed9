// Each core untilizes a block of tiles at a time, and writes its rows.

#include "kernels/core/passes.h"
#include "kernels/core/streams.h"
#include "kernels/layout/row_blocks.h"
#include "kernels/layout/untilize/op.h"

namespace tensim::kernels {
namespace {

struct Untilizer {
  Program& program;
  RowBlocks work;
  CircularBuffer& in;
  CircularBuffer& out;
  Loop* loop;

  [[nodiscard]] Range block_at(int64_t column) const { return Range{column, work.block}.clipped(work.columns.end()); }

  Kernel compute(ComputeEngine& core) const {
    for ([[maybe_unused]] const int64_t row : turns(core, loop, work.rows)) {
      for (int64_t column = work.columns.first; column < work.columns.end(); column += work.block) {
        co_await untilize_rows(core, {in, out, 1, block_at(column).count, program.dst_tiles()});
      }
    }
  }

  // The unpadding kernel has a barrier after every row.
  Kernel write(DataMover& core) const {
    TensorPages& output = program.output();
    const Bytes element = element_size(output.spec().dtype);
    const bool unpadding = unpads(program.op());
    const Cycles step = unpadding ? Cycles() : program.step("untilize_row");
    for (const int64_t tile_row : turns(core, loop, work.rows)) {
      const Range rows = rows_in_tile_row(program.input().spec(), output.spec(), tile_row);
      for (int64_t column = work.columns.first; column < work.columns.end(); column += work.block) {
        const Range block = block_at(column);
        const Range real = Range{column * kTileSide, block.count * kTileSide}.clipped(output.spec().padded_width());
        co_await core.cb_wait_front(out, block.count);
        for (int64_t row = rows.first; row < rows.end(); ++row) {
          core.spend(step);
          output.write(core, row, element * real.count, real.first);
          if (unpadding) co_await core.noc_async_write_barrier();
        }
        co_await core.noc_async_write_barrier();
        core.cb_pop_front(out, block.count);
      }
    }
  }
};

}  // namespace

void build(const Untilize& params, Program& program) {
  program.set_compute(compute_for_formats(program.op()));
  TensorPages& input = program.input();
  TensorPages& output = program.output();
  if (!input.spec().tiled() || output.spec().tiled()) throw Error("untilize takes tiles and gives rows");

  if (converts_in_shards(input.spec(), output.spec())) {
    const ShardGrid& shards = input.shards();
    for (const Shard& shard : shards.all()) {
      program.compute(shard.core, untilize_rows,
                      LayoutPass{program.input_shard(shard.core, input, shards.tiles()),
                                 program.output_shard(shard.core, output, shards.tiles()), shards.height(),
                                 shards.width(), program.dst_tiles()});
    }
    return;
  }
  const bool sharded = input.spec().in_l1_shards();
  std::vector<RowBlocks> shares;
  if (sharded) {
    for (const Shard& shard : input.shards().all()) {
      shares.push_back({shard.core, shard.rows, shard.columns, shard.columns.count});
    }
  } else {
    shares = split_row_blocks(input.spec(), params.single_core, program);
  }
  const int64_t width = input.spec().width_tiles();
  const int64_t depth = unpads(program.op()) ? 1 : 2;
  for (const RowBlocks& work : shares) {
    const Range tiles{0, work.rows.count * work.columns.count};
    CircularBuffer& in = sharded ? program.input_shard(work.core, input, tiles.count)
                                 : program.buffer(work.core, "tiles", depth * work.block, input.spec().dtype);
    const auto& plan = program.keep(
        Untilizer{program, work, in, program.buffer(work.core, "rows", depth * work.block, output.spec().dtype),
                  sharded ? nullptr : program.loop(work.rows.count, tile_row_period(input.spec(), output.spec()))});
    const IndexMap page_of({{work.rows.count, width}, {work.columns.count, 1}},
                           work.rows.first * width + work.columns.first);
    if (!sharded) program.reader(work.core, read_pages, Stream{input, tiles, in, 1, page_of}.in(plan.loop));
    program.compute(work.core, &Untilizer::compute, plan);
    program.writer(work.core, &Untilizer::write, plan);
  }
}

}  // namespace tensim::kernels
