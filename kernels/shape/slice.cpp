// Slices and splits.
#include "kernels/common/shard_gather.h"
#include "kernels/common/streams.h"
#include "kernels/shape/shape.h"

namespace tensim::kernels {
namespace {

size_t rank_of(const Slice& params, const TensorSpec& input) {
  return std::max({params.begins.size(), input.shape.size(), size_t{2}});
}

// Whole tiles can be copied if the slice starts on a tile's corner and skips nothing within tiles.
bool follows_tiles(const Slice& params, size_t rank) {
  const Shape begins = with_rank(params.begins, rank, 0);
  const Shape steps = with_rank(params.steps, rank);
  return begins[rank - 1] % kTileSide == 0 && begins[rank - 2] % kTileSide == 0 && steps[rank - 1] == 1 &&
         steps[rank - 2] == 1;
}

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

void expand(const Slice& params, Expansion& expansion) {
  const TensorSpec& input = expansion.input();
  const TensorSpec& output = expansion.output();
  if (input == output && std::ranges::all_of(params.steps, [](int64_t step) { return step == 1; })) return;
  if (input.tiled() && output.tiled() && follows_tiles(params, rank_of(params, input))) {
    expansion.launch(expansion.call());
  } else if (input.tiled()) {
    const TensorSpec rows =
        expansion.launch(Untilize(), {input}, expansion.beside_output(with_layout(input, Layout::RowMajor)));
    expansion.deliver(expansion.launch(params, {rows}, with_layout(output, Layout::RowMajor)));
  } else {
    expansion.launch_row_major(params);
  }
}

void build(const Slice& params, Program& program) {
  TensorPages& input = program.input();
  TensorPages& output = program.output();
  const bool tiled = input.spec().tiled();
  const size_t rank = std::max(rank_of(params, input.spec()), output.spec().shape.size());
  if (tiled && !follows_tiles(params, rank)) throw Error("a slice of tiles must start on a tile and have no step");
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

// Rows of tiles go to the grid's columns, and each output to its own cores within a column.
void build(const Split& /*params*/, Program& program) {
  TensorPages& input = program.input();
  const auto parts = static_cast<int>(program.op().outputs.size());
  const int64_t rows = input.spec().rows() / kTileSide;
  const int64_t width = program.output().spec().width_tiles();
  if (!input.spec().tiled() || width * parts != input.spec().width_tiles() || parts > program.grid().y) {
    throw Error("cannot split {} into {} equal parts of whole tiles", to_string(input.spec().shape), parts);
  }
  const auto down = static_cast<int>(largest_divisor(rows, program.grid().x));
  const auto across = static_cast<int>(largest_divisor(width, program.grid().y / parts));
  const std::vector<IndexMap::Axis> written = {{rows / down, width}, {width / across, 1}};
  const std::vector<IndexMap::Axis> read = {{rows / down, width * parts}, {width / across, 1}};
  const Range tiles{0, rows / down * (width / across)};
  for (int i = 0; i < down * across * parts; ++i) {
    const LogicalCore core = nth_core(i, {down, across * parts}, CoreOrder::DownColumns);
    const int part = core.y / across;
    const int64_t row = core.x * (rows / down);
    const int64_t column = core.y % across * (width / across);
    CircularBuffer& buffer = program.buffer(core, "tiles", 2, input.spec().dtype);
    program.reader(core, read_pages,
                   Stream{input, tiles, buffer, 1, IndexMap(read, (row * parts + part) * width + column)});
    program.writer(core, write_pages,
                   Stream{program.output(part), tiles, buffer, 1, IndexMap(written, row * width + column)});
  }
}

Description describe(const Slice& /*params*/, const OpSpec& op) {
  if (op.inputs[0].tiled()) return {"Slice", "", CheckedOn::Both};
  return {"Slice", "rows", moves_rows_between_shards(op) ? CheckedOn::Neither : CheckedOn::Blackhole};
}

Description describe(const Split& /*params*/, const OpSpec& /*op*/) { return {"Split", "", CheckedOn::Blackhole}; }

}  // namespace tensim::kernels
