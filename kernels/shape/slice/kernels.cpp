// Tiles are copied whole. Of rows, only the columns that the slice spans are read.

#include <algorithm>
#include <cmath>

#include "kernels/core/shard_gather.h"
#include "kernels/core/streams.h"
#include "kernels/shape/slice/op.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {
namespace {

Kernel read_rows(DataMover& core, Program& program, Stream stream, Range columns, Cycles pick_elements) {
  const Bytes size = element_size(stream.tensor.spec().dtype) * columns.count;
  const Cycles step = program.step("row_index");
  for (int64_t first = stream.units.first; first < stream.units.end(); first += stream.block) {
    const Range rows = Range{first, stream.block}.clipped(stream.units.end());
    co_await core.cb_reserve_back(stream.buffer, rows.count);
    for (int64_t row = first; row < rows.end(); ++row) {
      core.spend(step);
      stream.tensor.read(core, stream.page_of(row), size, columns.first);
    }
    co_await core.noc_async_read_barrier();
    core.spend(pick_elements * rows.count);
    core.cb_push_back(stream.buffer, rows.count);
  }
}

}  // namespace

void build(const Slice& params, Program& program) {
  TensorPages& input = program.input();
  TensorPages& output = program.output();
  const bool tiled = input.spec().tiled();
  const size_t rank =
      std::max({params.begins.size(), input.spec().shape.size(), output.spec().shape.size(), size_t{2}});
  if (tiled && !params.follows_tiles()) throw Error("a slice of tiles must start on a tile and have no step");
  const Shape begins = with_rank(params.begins, rank, 0);
  const Shape steps = with_rank(params.steps, rank);
  const Shape from = page_shape(input.spec(), rank);
  const Shape to = page_shape(output.spec(), rank);
  const Shape strides = strides_of(from);

  std::vector<IndexMap::Axis> axes;
  int64_t base = 0;
  for (size_t dim = 0; dim < (tiled ? rank : rank - 1); ++dim) {
    const int64_t begin = begins[dim] / (tiled && dim + 2 >= rank ? kTileSide : 1);
    const int64_t last = begin + (to[dim] - 1) * steps[dim];
    if (std::min(begin, last) < 0 || std::max(begin, last) >= from[dim]) {
      throw Error("the slice runs past dimension {} of {}", dim, to_string(input.spec().shape));
    }
    axes.push_back({to[dim], strides[dim] * steps[dim]});
    base += begin * strides[dim];
  }
  const IndexMap page_of(axes, base);
  if (tiled) {
    copy_pages(program, input, page_of);
    return;
  }

  // The RISC itself picks out elements that are strided, or that start between two alignment steps.
  const int64_t width = output.spec().padded_width();
  const int64_t extent = (width - 1) * steps.back();
  const Range columns{begins.back() + std::min<int64_t>(extent, 0), std::abs(extent) + 1};
  if (steps.back() == 1 && moves_rows_between_shards(program.op())) {
    gather_rows(program, {page_of, columns});
    return;
  }
  const Bytes element = element_size(input.spec().dtype);
  Cycles pick;
  if (steps.back() != 1) {
    pick = program.step("element_copy") * width;
  } else if ((element * columns.first).count % program.board().l1_alignment.count != 0) {
    pick = program.step("memmove_call") + program.step("memmove_byte") * output.page_size().count;
  }
  // With a step, what is read is longer than what is written.
  const int64_t room = program.board().l1_free() / (element * (2 * columns.count));
  const int64_t batch = std::clamp<int64_t>(room, 1, rows_per_barrier(output.page_size()));
  for (const auto& [core, rows] : split_work(output.spec().pages(), program.grid())) {
    CircularBuffer& buffer = program.buffer(core, "rows", 2 * batch, element * columns.count);
    program.reader(core, read_rows, program, Stream{input, rows, buffer, batch, page_of}, columns, pick);
    program.writer(core, write_pages, Stream{output, rows, buffer, batch});
  }
}

}  // namespace tensim::kernels
