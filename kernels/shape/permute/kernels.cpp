// The cost of a permute depends on what happens to the last two dimensions.

#include <algorithm>

#include "kernels/core/passes.h"
#include "kernels/core/shard_gather.h"
#include "kernels/shape/page_streams.h"
#include "kernels/shape/permute/block_walk.h"
#include "kernels/shape/permute/lines.h"
#include "kernels/shape/permute/route.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {
namespace {

// The pages of one side follow each other, and those of the other follow an IndexMap.
struct PageShare {
  LogicalCore core;
  Range turns;
  PageOf in_order;
  PageOf reordered;
};

std::vector<PageShare> deal_pages(Program& program, const std::vector<IndexMap::Axis>& axes) {
  int64_t run = 1;
  for (const IndexMap::Axis& axis : axes) run = axis.size > 1 ? axis.size : run;
  const std::vector<Share> shares = split_work(program.input().spec().pages(), program.grid());
  const IndexMap& map = program.keep(IndexMap(axes));
  std::vector<PageShare> dealt;
  for (const BlockWalk walk : walk_blocks(program, shares, run, run)) {
    dealt.push_back({shares[dealt.size()].core,
                     {0, walk.count},
                     [walk](int64_t turn) { return walk.block(turn); },
                     [walk, &map](int64_t turn) { return map(walk.block(turn)); }});
  }
  return dealt;
}

// Moves the rows of each matrix to or from the buffer, 32 at a time. They are `local` if they lie in the core's shard.
Kernel move_bands(DataMover& core, Program& program, CircularBuffer& buffer, Range matrices, bool local, bool writing) {
  TensorPages& tensor = writing ? program.output() : program.input();
  const int64_t height = tensor.spec().dim(-2);
  const int64_t width = tensor.spec().dim(-1);
  const int64_t blocks = ceil_div(width, kTileSide);
  const Cycles issue = program.step("local_read");
  for (int64_t matrix = matrices.first; matrix < matrices.end(); ++matrix) {
    for (int64_t first = 0; first < height; first += kTileSide) {
      const Range rows{matrix * height + first, std::min(kTileSide, height - first)};
      co_await (writing ? core.cb_wait_front(buffer, blocks) : core.cb_reserve_back(buffer, blocks));
      if (local) {
        core.noc_async_copy_local(rows.count, tensor.page_size(), issue);
        tensor.note(rows, {0, width});
      } else {
        for (int64_t row = rows.first; row < rows.end(); ++row)
          writing ? tensor.write(core, row) : tensor.read(core, row);
      }
      co_await (writing && !local ? core.noc_async_write_barrier() : core.noc_async_read_barrier());
      writing ? core.cb_pop_front(buffer, blocks) : core.cb_push_back(buffer, blocks);
    }
  }
}

// Each core transposes whole row-major matrices.
void build_matrix_transpose(Program& program, bool local) {
  const TensorSpec& input = program.input().spec();
  const auto [down, across] = std::pair(ceil_div(input.dim(-2), kTileSide), ceil_div(input.dim(-1), kTileSide));
  std::vector<Share> shares;
  if (local) {
    for (const Shard& shard : program.input().shards().all())
      shares.push_back({shard.core, {shard.rows.first / input.dim(-2), shard.rows.count / input.dim(-2)}});
  } else {
    shares = program.deal(input.batches());
  }
  for (const auto& [core, matrices] : shares) {
    CircularBuffer& in = program.buffer(core, "in", local ? across : 2 * across, input.dtype);
    CircularBuffer& out = program.buffer(core, "out", 2 * down, input.dtype);
    // Within shards TTNN also holds a second band and the whole matrix in tiles, which only take room here.
    if (local) program.buffer(core, "matrix", across + down * across, input.dtype);
    program.reader(core, move_bands, program, in, matrices, local, false);
    program.compute(core, transpose_blocks, program, in, program.buffer(core, "tile", 2, input.dtype), out,
                    matrices.count * down * across);
    program.writer(core, move_bands, program, out, matrices, local, true);
  }
}

// Rows are read in order, and the writer works out where each belongs.
void build_row_scatter(Program& program, const PermutedAxes& axes) {
  TensorPages& input = program.input();
  const Shape from = page_shape(input.spec(), axes.rank);
  const Shape strides = strides_of(page_shape(program.output().spec(), axes.rank));
  std::vector<IndexMap::Axis> places(axes.rank);
  for (int place = 0; place < axes.rank; ++place) places[axes.order[place]] = {from[axes.order[place]], strides[place]};
  for (const auto& [core, rows, in_order, reordered] : deal_pages(program, places)) {
    CircularBuffer& buffer = program.buffer(core, "rows", 2, input.page_size());
    program.reader(core, read_pages, Stream{input, rows, buffer, 1, in_order});
    program.writer(core, write_pages, Stream{program.output(), rows, buffer, 1, reordered, program.step("row_index")});
  }
}

std::vector<IndexMap::Axis> reordered_pages(const TensorSpec& input, const PermutedAxes& axes) {
  const Shape pages = page_shape(input, axes.rank);
  const Shape strides = strides_of(pages);
  std::vector<IndexMap::Axis> reordered;
  reordered.reserve(axes.order.size());
  for (const int dim : axes.order) reordered.push_back({pages[dim], strides[dim]});
  return reordered;
}

void build_tile_transpose(Program& program, const PermutedAxes& axes, bool local) {
  TensorPages& input = program.input();
  TensorPages& output = program.output();
  if (local) {
    program.launch_on(program.grid());
    const int64_t tiles = input.shards().tiles();
    for (const Shard& shard : input.shards().all()) {
      const Pass pass{.op = TileOp::Transpose,
                      .a = &program.input_shard(shard.core, input, tiles),
                      .out = &program.output_shard(shard.core, output, tiles)};
      program.compute(shard.core, run_pass, pass, tiles, 1);
    }
    return;
  }
  for (const auto& [core, tiles, in_order, reordered] : deal_pages(program, reordered_pages(input.spec(), axes))) {
    CircularBuffer& in = program.buffer(core, "in", 2, input.spec().dtype);
    CircularBuffer& out = program.buffer(core, "out", 2, output.spec().dtype);
    program.reader(core, read_pages, Stream{input, tiles, in, 1, reordered});
    program.compute(core, run_pass, Pass{.op = TileOp::Transpose, .a = &in, .out = &out}, tiles.count, 1);
    program.writer(core, send_pages, Stream{output, tiles, out, 1, in_order});
  }
}

}  // namespace

void build(const Permute& params, Program& program) {
  program.set_compute(compute_for_formats(program.op()));
  const TensorSpec& input = program.input().spec();
  const PermutedAxes axes(params, input);
  const Shape to = with_rank(program.output().spec().shape, axes.rank);
  for (int place = 0; place < axes.rank; ++place) {
    if (to[place] != axes.from[axes.order[place]]) {
      throw Error("permuting {} cannot give {}", to_string(input.shape), to_string(program.output().spec().shape));
    }
  }
  if (input.layout != program.output().spec().layout) throw Error("a permute cannot change the layout");
  const TensorSpec& output = program.output().spec();
  const bool is_transpose = transposed_dim(axes, input).has_value();
  const bool turns_matrices = is_transpose && axes.swaps(axes.height);
  const bool local = turns_matrices && transposes_own_shard(input, output);
  if (input.tiled() && axes.keeps_tiles()) {
    if (axes.keeps_width()) {
      is_transpose ? copy_pages(program, program.input(), IndexMap(reordered_pages(input, axes)))
                   : forward_pages(program, IndexMap(reordered_pages(input, axes)));
    } else {
      build_tile_transpose(program, axes, local);
    }
  } else if (!input.tiled() && turns_matrices) {
    build_matrix_transpose(program, local);
  } else if (input.tiled() || !axes.keeps_width()) {
    build_line_permute(program, axes);
  } else if (is_transpose && axes.swaps(axes.height - 1) && pulls_rows(input, output)) {
    gather_rows(program, {IndexMap(reordered_pages(input, axes)), {0, input.padded_width()}, true});
  } else {
    build_row_scatter(program, axes);
  }
}

}  // namespace tensim::kernels
