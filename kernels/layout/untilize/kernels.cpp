// Each core untilizes a block of tiles at a time, and writes its rows.

#include "kernels/core/passes.h"
#include "kernels/layout/untilize/variant.h"

namespace tensim::kernels {
namespace {

// What TTNN's programs differ in.
struct UntilizeProgram {
  std::vector<RowBlocks> shares;
  int64_t depth = 1;  // Blocks in each buffer.
  bool reads_whole_blocks = false;
  bool waits_for_each_row = false;
  Cycles row_step{};
};

struct Untilizer {
  Program& program;
  const UntilizeProgram& how;
  RowBlocks work;
  CircularBuffer& in;
  CircularBuffer& out;

  Kernel compute(ComputeEngine& core) const {
    for (int64_t turn = 0; turn < work.turns().count; ++turn) {
      for (int64_t column = work.columns.first; column < work.columns.end(); column += work.block) {
        co_await untilize_rows(core, {in, out, 1, work.block_at(column).count, program.dst_tiles()});
      }
    }
  }

  Kernel write(DataMover& core) const {
    TensorPages& output = program.output();
    const TensorSpec& tiled = program.input().spec();
    const Bytes element = element_size(output.spec().dtype);
    const bool stays_on_core = converts_in_shards(tiled, output.spec());
    const Cycles local_issue = program.step("local_read");
    for (int64_t turn = 0; turn < work.turns().count; ++turn) {
      const Range rows = rows_in_tile_row(tiled, output.spec(), work.tile_row(tiled, turn));
      for (int64_t column = work.columns.first; column < work.columns.end(); column += work.block) {
        const Range block = work.block_at(column);
        const Range real = Range{column * kTileSide, block.count * kTileSide}.clipped(output.spec().padded_width());
        co_await core.cb_wait_front(out, block.count);
        if (stays_on_core) {
          core.noc_async_copy_local(rows.count, element * real.count, local_issue);
          output.note(rows, real);
          co_await core.noc_async_read_barrier();
        } else if (real.count > 0) {
          for (int64_t row = rows.first; row < rows.end(); ++row) {
            core.spend(how.row_step);
            output.write(core, row, element * real.count, real.first);
            if (how.waits_for_each_row) co_await core.noc_async_write_barrier();
          }
          if (!how.waits_for_each_row) co_await core.noc_async_write_barrier();
        }
        core.cb_pop_front(out, block.count);
      }
    }
  }
};

// Whole tiles in fewer rows than there are cores are also cut into equal columns.
UntilizeProgram generated_program(const Program& program, int64_t widest) {
  const TensorSpec& tiled = program.op().inputs[0];
  const GridSize grid = program.grid();
  const int64_t rows = tiled.rows() / kTileSide;
  const int64_t width = tiled.width_tiles();
  const bool whole = !changes_padding(program.op());
  UntilizeProgram how{.reads_whole_blocks = true};
  if (whole && rows == 1) {
    how.shares = split_columns(tiled, grid, widest);
  } else {
    const int64_t parts = whole ? largest_divisor(width, grid.cores() / rows) : 1;
    const int64_t block = largest_divisor(width / parts, widest);
    for (const auto& [core, units] : split_work(rows * parts, grid, CoreOrder::AlongRows)) {
      how.shares.push_back(
          {core, {units.first / parts, units.count}, {units.first % parts * (width / parts), width / parts}, block});
    }
  }
  how.depth = 2 * how.shares[0].block <= widest ? 2 : 1;
  return how;
}

UntilizeProgram native_program(const Untilize& params, const Program& program, int64_t widest) {
  const TensorSpec& tiled = program.op().inputs[0];
  const sim::Board& board = program.board();
  const bool unpadding = unpads(params, program.op());
  LayoutSplit split = params.split;
  GridSize grid = params.single_core ? GridSize{1, 1} : program.grid();
  if (split == LayoutSplit::Usual && !params.single_core) {
    const int64_t height = unpadding ? tiled.height_tiles() : tiled.rows() / kTileSide;
    // A row that does not fit twice in half of L1 goes to one core, unless squares take it.
    const int64_t longest = (board.l1_free() - Bytes(board.l1_size.count / 2)) / (tiled.page_size() * 2);
    if (!program.op().outputs[0].sharded() && (tiled.width_tiles() > widest || prefers_squares(tiled, height, grid))) {
      split = LayoutSplit::Squares;
    } else if (!unpadding && tiled.width_tiles() > longest) {
      grid = {1, 1};
      widest = std::clamp<int64_t>(longest, 1, widest);
    }
  }
  const CoreOrder order = unpadding ? CoreOrder::DownColumns : CoreOrder::AlongRows;
  if (split == LayoutSplit::Squares)
    return {.shares = split_squares(tiled, grid, order, widest), .waits_for_each_row = true};
  if (split == LayoutSplit::Columns) return {.shares = split_columns(tiled, grid, widest)};
  if (unpadding) return {.shares = split_rows(tiled, grid, order, widest), .waits_for_each_row = true};
  UntilizeProgram how{.shares = split_rows(tiled, grid, order, widest), .row_step = program.step("untilize_row")};
  if (grid.cores() > 1 && how.shares[0].rows.count > 1 && 2 * how.shares[0].block <= widest) how.depth = 2;
  return how;
}

UntilizeProgram program_for(const Untilize& params, Program& program) {
  if (program.input().spec().in_l1_shards()) {
    const ShardGrid& shards = program.input().shards();
    return {.shares = split_by_shards(shards),
            .depth = shards.height() > 1 ? 2 : 1,
            .row_step = unpads(params, program.op()) ? Cycles() : program.step("untilize_row")};
  }
  const int64_t widest = widest_block(program.op(), program.board());
  return params.kernels == UntilizeKernels::Generated ? generated_program(program, widest)
                                                      : native_program(params, program, widest);
}

}  // namespace

void build(const Untilize& params, Program& program) {
  program.set_compute(compute_for_formats(program.op()));
  TensorPages& input = program.input();
  TensorPages& output = program.output();
  if (!input.spec().tiled() || output.spec().tiled()) throw Error("untilize takes tiles and gives rows");
  const bool sharded = input.spec().in_l1_shards();
  if (sharded) {
    for (const LogicalCore core : input.spec().memory.shard->cores()) program.launch_on(core);
  }
  if (converts_in_shards(input.spec(), output.spec()) && !unpads(params, program.op())) {
    const ShardGrid& shards = input.shards();
    for (const Shard& shard : shards.all()) {
      program.compute(shard.core, untilize_rows,
                      LayoutPass{program.input_shard(shard.core, input, shards.tiles()),
                                 program.output_shard(shard.core, output, shards.tiles()), shards.height(),
                                 shards.width(), program.dst_tiles()});
    }
    return;
  }
  const UntilizeProgram& how = program.keep(program_for(params, program));
  for (const RowBlocks& work : how.shares) {
    const int64_t pages = how.depth * work.block;
    CircularBuffer& in = sharded ? program.input_shard(work.core, input, work.rows.count * work.columns.count)
                                 : program.buffer(work.core, "tiles", pages, input.spec().dtype);
    const auto& plan =
        program.keep(Untilizer{program, how, sharded ? work : work.looped(program, input.spec(), output.spec()), in,
                               program.buffer(work.core, "rows", pages, output.spec().dtype)});
    if (!sharded) {
      Stream tiles = plan.work.stream(input, in);
      if (how.reads_whole_blocks) tiles.block = work.block;
      program.reader(work.core, read_pages, tiles);
    }
    program.compute(work.core, &Untilizer::compute, plan);
    program.writer(work.core, &Untilizer::write, plan);
  }
}

}  // namespace tensim::kernels
