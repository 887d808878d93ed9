// Each core reads rows, and tilizes a block of them at a time.

#include "kernels/core/passes.h"
#include "kernels/core/streams.h"
#include "kernels/layout/row_blocks.h"
#include "kernels/layout/tilize/op.h"

namespace tensim::kernels {
namespace {

struct Tilizer {
  Program& program;
  RowBlocks work;
  CircularBuffer& in;
  CircularBuffer& out;
  Loop* loop;

  [[nodiscard]] Range block_at(int64_t column) const { return Range{column, work.block}.clipped(work.columns.end()); }

  // The padding kernel has a barrier after every row, and fills padding with stores.
  Kernel read(DataMover& core) const {
    TensorPages& input = program.input();
    const Bytes element = element_size(input.spec().dtype);
    const bool padding = changes_padding(program.op());
    const Cycles store = program.step("l1_store") * (static_cast<double>(element.count) / 4);
    for (const int64_t tile_row : turns(core, loop, work.rows)) {
      const Range rows = rows_in_tile_row(program.output().spec(), input.spec(), tile_row);
      for (int64_t column = work.columns.first; column < work.columns.end(); column += work.block) {
        const Range block = block_at(column);
        const int64_t width = block.count * kTileSide;
        const Range real = Range{column * kTileSide, width}.clipped(input.spec().padded_width());
        co_await core.cb_reserve_back(in, block.count);
        for (int64_t row = rows.first; row < rows.end(); ++row) {
          input.read(core, row, element * real.count, real.first);
          if (!padding) continue;
          core.spend(store * (width - real.count));
          co_await core.noc_async_read_barrier();
        }
        core.spend(store * ((kTileSide - rows.count) * width));
        co_await core.noc_async_read_barrier();
        core.cb_push_back(in, block.count);
      }
    }
  }

  Kernel compute(ComputeEngine& core) const {
    for ([[maybe_unused]] const int64_t row : turns(core, loop, work.rows)) {
      for (int64_t column = work.columns.first; column < work.columns.end(); column += work.block) {
        co_await tilize_rows(core, {in, out, 1, block_at(column).count, program.dst_tiles()});
      }
    }
  }
};

}  // namespace

void build(const Tilize& params, Program& program) {
  program.set_compute(compute_for_formats(program.op()));
  TensorPages& input = program.input();
  TensorPages& output = program.output();
  if (input.spec().tiled() || !output.spec().tiled()) throw Error("tilize takes rows and gives tiles");

  if (converts_in_shards(input.spec(), output.spec())) {
    const ShardGrid& shards = output.shards();
    for (const Shard& shard : shards.all()) {
      program.compute(shard.core, tilize_rows,
                      LayoutPass{program.input_shard(shard.core, input, shards.tiles()),
                                 program.output_shard(shard.core, output, shards.tiles()), shards.height(),
                                 shards.width(), program.dst_tiles()});
    }
    return;
  }
  const int64_t width = output.spec().width_tiles();
  for (const RowBlocks& work : split_row_blocks(output.spec(), params.single_core, program)) {
    const auto& plan =
        program.keep(Tilizer{program, work, program.buffer(work.core, "rows", work.block, input.spec().dtype),
                             program.buffer(work.core, "tiles", work.block, output.spec().dtype),
                             program.loop(work.rows.count, tile_row_period(output.spec(), input.spec()))});
    const IndexMap page_of({{work.rows.count, width}, {work.columns.count, 1}},
                           work.rows.first * width + work.columns.first);
    program.reader(work.core, &Tilizer::read, plan);
    program.compute(work.core, &Tilizer::compute, plan);
    program.writer(work.core, write_pages,
                   Stream{output, {0, work.rows.count * work.columns.count}, plan.out, 1, page_of}.in(plan.loop));
  }
}

}  // namespace tensim::kernels
