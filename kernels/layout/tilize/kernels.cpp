// Each core reads rows, and tilizes a block of them at a time.

#include "kernels/core/passes.h"
#include "kernels/layout/tilize/variant.h"
#include "kernels/shape/page_streams.h"

namespace tensim::kernels {
namespace {

// Readers that start on the same bank stay in a convoy for hundreds of rows of tiles, so short runs must be longer.
constexpr int64_t kRowsToATurn = 96;

struct Tilizer {
  Program& program;
  RowBlocks work;
  CircularBuffer& in;
  CircularBuffer& out;
  bool waits_for_each_row;

  // The RISC fills padding with stores.
  Kernel read(DataMover& core) const {
    TensorPages& input = program.input();
    const TensorSpec& tiled = program.output().spec();
    const Bytes element = element_size(input.spec().dtype);
    const Cycles store = program.step("l1_store") * (static_cast<double>(element.count) / 4);
    for (int64_t turn = 0; turn < work.turns().count; ++turn) {
      const Range rows = rows_in_tile_row(tiled, input.spec(), work.tile_row(tiled, turn));
      for (int64_t column = work.columns.first; column < work.columns.end(); column += work.block) {
        const Range block = work.block_at(column);
        const int64_t width = block.count * kTileSide;
        const Range real = Range{column * kTileSide, width}.clipped(input.spec().padded_width());
        co_await core.cb_reserve_back(in, block.count);
        for (int64_t row = rows.first; row < rows.end(); ++row) {
          if (real.count > 0) input.read(core, row, element * real.count, real.first);
          if (waits_for_each_row) co_await core.noc_async_read_barrier();
          core.spend(store * (width - real.count));
        }
        core.spend(store * ((kTileSide - rows.count) * width));
        if (!waits_for_each_row) co_await core.noc_async_read_barrier();
        core.cb_push_back(in, block.count);
      }
    }
  }

  Kernel compute(ComputeEngine& core) const {
    for (int64_t turn = 0; turn < work.turns().count; ++turn) {
      for (int64_t column = work.columns.first; column < work.columns.end(); column += work.block) {
        co_await tilize_rows(core, {in, out, 1, work.block_at(column).count, program.dst_tiles()});
      }
    }
  }
};

// Each matrix of a width shard is copied in one piece, and then a row of the value for each row of padding.
Kernel pad_shard(DataMover& core, Program& program, const Shard& shard, CircularBuffer& padded) {
  TensorPages& input = program.input();
  const TensorSpec& tiled = program.output().spec();
  const Bytes row = element_size(input.spec().dtype) * (shard.columns.count * kTileSide);
  const int64_t height = input.spec().padded_height();
  const int64_t tiles = tiled.height_tiles() * shard.columns.count;
  const Cycles issue = program.step("local_read");
  core.spend(fill_cost(program.board(), row));
  for (int64_t matrix = 0; matrix < tiled.batches(); ++matrix) {
    co_await core.cb_reserve_back(padded, tiles);
    core.noc_async_copy_local(1, row * height, issue);
    core.noc_async_copy_local(tiled.padded_height() - height, row, issue);
    co_await core.noc_async_read_barrier();
    core.cb_push_back(padded, tiles);
  }
  input.note({0, input.spec().rows()}, {0, shard.columns.count * kTileSide});
}

void build_in_shards(Program& program, bool padding) {
  TensorPages& input = program.input();
  TensorPages& output = program.output();
  if (!output.spec().sharded()) {
    const int64_t width = output.spec().width_tiles();
    for (const Shard& shard : input.shards().all()) {
      const RowBlocks work{shard.core, {shard.rows.first / kTileSide, shard.rows.count / kTileSide}, {0, width}};
      CircularBuffer& out = program.buffer(shard.core, "tiles", width, output.spec().dtype);
      program.compute(shard.core, tilize_rows,
                      LayoutPass{program.input_shard(shard.core, input, work.rows.count * width), out, work.rows.count,
                                 width, program.dst_tiles()});
      program.writer(shard.core, send_pages, work.stream(output, out));
    }
    return;
  }
  const ShardGrid& shards = output.shards();
  for (const Shard& shard : shards.all()) {
    const int64_t matrix = output.spec().height_tiles() * shard.columns.count;
    CircularBuffer& in = padding ? program.buffer(shard.core, "padded rows", 2 * matrix, input.spec().dtype)
                                 : program.input_shard(shard.core, input, shards.tiles());
    if (padding) program.reader(shard.core, pad_shard, program, shard, in);
    program.compute(shard.core, tilize_rows,
                    LayoutPass{in, program.output_shard(shard.core, output, shards.tiles()),
                               padding ? shard.rows.count : shards.height(),
                               padding ? shard.columns.count : shards.width(), program.dst_tiles()});
  }
}

bool tilizes_squares(const Tilize& params, const Program& program, int64_t widest) {
  const TensorSpec& input = program.op().inputs[0];
  const TensorSpec& tiled = program.op().outputs[0];
  if (params.split != LayoutSplit::Usual) return params.split == LayoutSplit::Squares;
  if (params.single_core || input.sharded()) return false;
  if (input.dtype == DataType::UInt8 && program.board().architecture == "blackhole") return true;
  return tiled.width_tiles() > widest || prefers_squares(tiled, tiled.height_tiles(), program.grid());
}

}  // namespace

void build(const Tilize& params, Program& program) {
  program.set_compute(compute_for_formats(program.op()));
  const TensorSpec& input = program.input().spec();
  TensorPages& output = program.output();
  if (input.tiled() || !output.spec().tiled()) throw Error("tilize takes rows and gives tiles");
  if (tilizes_own_shard(params, program.op())) {
    build_in_shards(program, pads(params, program.op()));
    return;
  }
  const int64_t widest = widest_block(program.op(), program.board());
  const bool squares = tilizes_squares(params, program, widest);
  const bool waits_for_each_row = squares || (params.waits_for_each && pads(params, program.op()));
  const GridSize grid = params.single_core ? GridSize{1, 1} : program.grid();
  for (const RowBlocks& work :
       (squares ? split_squares : split_rows)(output.spec(), grid, CoreOrder::DownColumns, widest)) {
    const auto& plan =
        program.keep(Tilizer{program, work.looped(program, output.spec(), input, kRowsToATurn),
                             program.buffer(work.core, "rows", work.block, input.dtype),
                             program.buffer(work.core, "tiles", work.block, output.spec().dtype), waits_for_each_row});
    if (squares) {
      program.buffer(work.core, "staged row", 1,
                     element_size(input.dtype) * (work.block * kTileSide) + program.board().dram.alignment * 2);
    }
    program.reader(work.core, &Tilizer::read, plan);
    program.compute(work.core, &Tilizer::compute, plan);
    program.writer(work.core, params.waits_for_each ? write_pages : send_pages, plan.work.stream(output, plan.out));
  }
}

}  // namespace tensim::kernels
