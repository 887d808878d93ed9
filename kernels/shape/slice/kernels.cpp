// Tiles are copied whole. Of rows, only the columns that the slice spans are read.

#include <algorithm>

#include "kernels/core/shard_gather.h"
#include "kernels/shape/page_streams.h"
#include "kernels/shape/slice/op.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {
namespace {

// A row that starts between two aligned addresses is read from the first, waited for, and moved down by the RISC.
Kernel read_rows(DataMover& core, Program& program, Stream stream, Range columns) {
  const Bytes element = element_size(stream.tensor.spec().dtype);
  const Bytes size = element * columns.count;
  const Bytes skew((element * columns.first).count % alignment_of(stream.tensor.spec(), program.board()).count);
  const Cycles shift = program.step("memmove_call") + program.step("memmove_byte") * size.count;
  const Cycles word_shift = program.step("memmove_call") + fill_cost(program.board(), size) * 2;
  const Cycles step = program.step("row_index");
  for (int64_t first = stream.units.first; first < stream.units.end(); first += stream.block) {
    const Range rows = Range{first, stream.block}.clipped(stream.units.end());
    co_await core.cb_reserve_back(stream.buffer, rows.count);
    for (int64_t row = first; row < rows.end(); ++row) {
      core.spend(step);
      stream.tensor.read(core, stream.page_of(row), size + skew, columns.first - skew / element);
      if (skew == Bytes()) continue;
      co_await core.noc_async_read_barrier();
      core.spend(skew.count % 4 == 0 ? word_shift : shift);
    }
    co_await core.noc_async_read_barrier();
    core.cb_push_back(stream.buffer, rows.count);
  }
}

// It counts its way to its first row, reads one whole row at a time, and picks the elements out itself.
Kernel read_stepped_rows(DataMover& core, Program& program, Stream stream) {
  const int64_t width = program.output().spec().padded_width();
  const Cycles pick = width == stream.tensor.spec().padded_width() ? Cycles() : program.step("element_copy") * width;
  core.spend(program.step("slice_skipped_row") * stream.units.first);
  for (int64_t row = stream.units.first; row < stream.units.end(); ++row) {
    co_await core.cb_reserve_back(stream.buffer, 1);
    stream.tensor.read(core, stream.page_of(row));
    co_await core.noc_async_read_barrier();
    core.spend(pick);
    core.cb_push_back(stream.buffer, 1);
  }
}

void build_stepped(Program& program, const PageOf& page_of) {
  for (const auto& [core, rows] : program.deal(program.output().spec().pages())) {
    CircularBuffer& buffer = program.buffer(core, "rows", 2, program.input().page_size());
    program.reader(core, read_stepped_rows, program, Stream{program.input(), rows, buffer, 1, page_of});
    program.writer(core, send_pages, Stream{program.output(), rows, buffer});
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
    forward_pages(program, page_of);
    return;
  }

  if (std::ranges::any_of(steps, [](int64_t step) { return step != 1; })) {
    build_stepped(program, page_of);
    return;
  }
  const Range columns{begins.back(), output.spec().padded_width()};
  const sim::Board& board = program.board();
  const Bytes start = element_size(input.spec().dtype) * columns.first;
  if (moves_rows_between_shards(program.op()) && start.count % board.l1_alignment.count == 0) {
    for (const LogicalCore core : output.spec().memory.shard->cores()) program.launch_on(core);
    gather_rows(program, {page_of, columns});
    return;
  }
  // The rows to a barrier fill at most 4 KB, and divide a core's share, rounded up to 32. Rows too long for L1 are
  // moved in parts.
  constexpr Bytes kInFlight{4096};
  const Bytes slot =
      round_up(output.page_size(), std::max(alignment_of(input.spec(), board), alignment_of(output.spec(), board)));
  for (const auto& [core, share] : split_work(output.spec().pages(), program.grid())) {
    const int64_t batch = largest_divisor(round_up(share.count, kTileSide), kInFlight / slot);
    const Range rows = program.loop(share, std::max(batch, kTileSide));
    CircularBuffer& buffer = program.buffer(core, "rows", 2 * batch, slot * 2 > board.l1_free() ? kInFlight : slot);
    program.reader(core, read_rows, program, Stream{input, rows, buffer, batch, page_of}, columns);
    program.writer(core, write_pages, Stream{output, rows, buffer, batch});
  }
}

}  // namespace tensim::kernels
