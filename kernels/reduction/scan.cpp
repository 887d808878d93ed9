#include "kernels/reduction/scan.h"

#include <algorithm>

#include "kernels/core/passes.h"
#include "kernels/core/streams.h"
#include "kernels/values/strided.h"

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

}  // namespace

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

}  // namespace tensim::kernels
