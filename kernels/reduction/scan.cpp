// Cumulative sums. Each step needs the one before, so only separate lines of tiles can go to separate cores.
#include "kernels/common/passes.h"
#include "kernels/common/streams.h"
#include "kernels/reduction/reduction.h"

namespace tensim::kernels {
namespace {

// The running sum goes back to L1 after every tile.
Kernel accumulate(ComputeEngine& core, CircularBuffer& in, CircularBuffer& sum, CircularBuffer& out, int64_t tiles,
                  Cycles sfpu) {
  core.cb_push_back(sum, 1);
  for (int64_t tile = 0; tile < tiles; ++tile) {
    co_await run_pass(core, {.op = TileOp::Add, .a = &in, .b = &sum, .b_use = Use::Consume, .sfpu = sfpu, .out = &sum},
                      1, 1);
    co_await run_pass(core, {.a = &sum, .a_use = Use::Keep, .out = &out}, 1, 1);
  }
}

// Reads and writes each line's tiles in order along `dim`.
void launch_scan(Program& program, GridSize grid, const std::vector<int>& dims, Cycles sfpu) {
  TensorPages& input = program.input();
  if (!input.spec().tiled()) throw Error("a cumulative sum needs a tiled input");
  const Shape pages = page_shape(input.spec(), 4);
  const Shape strides = strides_of(pages);
  std::vector<IndexMap::Axis> axes;
  int64_t length = 1;
  for (const bool scanned : {false, true}) {
    for (int dim = 0; dim < std::ssize(pages); ++dim) {
      if ((std::ranges::count(dims, dim - std::ssize(pages)) > 0) != scanned) continue;
      axes.push_back({pages[dim], strides[dim]});
      if (scanned) length *= pages[dim];
    }
  }
  const IndexMap page_of(axes);
  for (const auto& [core, lines] : split_work(input.spec().pages() / length, grid)) {
    const Range tiles{lines.first * length, lines.count * length};
    CircularBuffer& in = program.buffer(core, "in", 4, input.spec().dtype);
    CircularBuffer& out = program.buffer(core, "out", 4, program.output().spec().dtype);
    program.reader(core, read_pages, Stream{input, tiles, in, 1, page_of});
    program.compute(core, accumulate, in, program.buffer(core, "sum", 2, input.spec().dtype), out, tiles.count, sfpu);
    program.writer(core, write_pages, Stream{program.output(), tiles, out, 1, page_of});
  }
}

}  // namespace

// The kernel adds whole tiles, so the height or the width is first swapped outwards.
void expand(const CumSum& params, Expansion& expansion) {
  check_dim(expansion.input(), params.dim);
  TensorSpec current = expansion.to_layout(expansion.input(), Layout::Tile);
  const auto rank = static_cast<int>(current.shape.size());
  if (params.dim + 2 < rank) {
    expansion.deliver(expansion.launch(params, {current}, current));
    return;
  }
  const int wider = std::max(rank + 1, 4);
  const int dim = rank == 0 ? wider - 1 : params.dim + wider - rank;
  current = expansion.swap_dims(with_shape(current, with_rank(current.shape, wider)), 0, dim);
  current = expansion.launch(CumSum{0}, {current}, current);
  expansion.deliver(expansion.swap_dims(current, 0, dim));
}

void build(const CumSum& params, Program& program) {
  program.set_compute(compute_for_formats(program.op()));
  check_dim(program.input().spec(), params.dim);
  launch_scan(program, program.grid(), {params.dim - static_cast<int>(program.input().spec().shape.size())}, Cycles());
}

// A core for each tile of channels, which also sums down the rows within each tile.
void build(const IntegralImage& /*params*/, Program& program) {
  program.set_compute(compute_for_formats(program.op()));
  launch_scan(program, program.grid(), {-3, -2}, sfpu_cost(program.board(), "cumsum"));
}

Description describe(const CumSum& /*params*/, const OpSpec& /*op*/) {
  return {"Accumulation", "cumsum", CheckedOn::Blackhole};
}
Description describe(const IntegralImage& /*params*/, const OpSpec& /*op*/) {
  return {"IntImg", "", CheckedOn::Blackhole};
}

}  // namespace tensim::kernels
