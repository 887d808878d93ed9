// Each page of the output is a page of the input, or is padding.

#include <numeric>

#include "kernels/core/shard_gather.h"
#include "kernels/core/streams.h"
#include "kernels/shape/pad/op.h"

namespace tensim::kernels {
namespace {

struct Padding {
  Program& program;
  Shape from;  // All three in pages.
  Shape to;
  Shape before;

  [[nodiscard]] std::optional<int64_t> source_of(int64_t page) const {
    int64_t source = 0;
    int64_t stride = 1;
    for (size_t dim = to.size(); dim-- > 0;) {
      const int64_t position = page % to[dim] - before[dim];
      if (position < 0 || position >= from[dim]) return std::nullopt;
      source += position * stride;
      stride *= from[dim];
      page /= to[dim];
    }
    return source;
  }

  Kernel read_tiles(DataMover& core, CircularBuffer& buffer, Range tiles) const {
    for (int64_t tile = tiles.first; tile < tiles.end(); ++tile) {
      if (const auto source = source_of(tile)) co_await read_pages(core, {program.input(), {*source, 1}, buffer});
    }
  }

  // Tiles of padding all come from one page. Every core fills its own, loading and storing a byte at a time.
  Kernel write_tiles(DataMover& core, CircularBuffer& buffer, Range tiles) const {
    TensorPages& output = program.output();
    core.spend(program.step("element_copy") * output.page_size().count);
    for (int64_t tile = tiles.first; tile < tiles.end(); ++tile) {
      if (source_of(tile)) {
        co_await write_pages(core, {output, {tile, 1}, buffer});
      } else {
        output.write(core, tile);
        co_await core.noc_async_write_barrier();
      }
    }
  }

  // The RISC fills one row with the value. Rows of padding are copies of it.
  Kernel read_rows(DataMover& core, CircularBuffer& buffer, Range pages, int64_t batch) const {
    const Bytes size = program.output().page_size();
    const bool widens = size > program.input().page_size();
    const Cycles step = program.step("row_index");
    core.spend(fill_cost(program.board(), size));
    for (int64_t first = pages.first; first < pages.end(); first += batch) {
      const Range block = Range{first, batch}.clipped(pages.end());
      co_await core.cb_reserve_back(buffer, block.count);
      for (int64_t page = first; page < block.end(); ++page) {
        const std::optional<int64_t> source = source_of(page);
        core.spend(step);
        if (!source || widens) core.noc_async_copy_local(1, size, program.board().risc.read_issue);
        if (source) program.input().read(core, *source);
      }
      co_await core.noc_async_read_barrier();
      core.cb_push_back(buffer, block.count);
    }
  }
};

// The pages after which the pattern of data and padding repeats.
int64_t padding_period(const Shape& from, const Shape& to) {
  return std::accumulate(std::ranges::mismatch(from, to).in2, to.end(), int64_t{1}, std::multiplies());
}

}  // namespace

void build(const Pad& params, Program& program) {
  TensorPages& output = program.output();
  const bool tiled = output.spec().tiled();
  if (tiled && !params.pads_only_after_tiles()) throw Error("tiles can be padded only below and to the right");
  const size_t rank =
      std::max({params.before.size(), output.spec().shape.size(), program.input().spec().shape.size(), size_t{2}});
  Shape before = with_rank(params.before, rank, 0);
  before.back() = 0;
  const auto& plan =
      program.keep(Padding{program, page_shape(program.input().spec(), rank), page_shape(output.spec(), rank), before});
  if (moves_rows_between_shards(program.op())) {
    for (const LogicalCore core : output.spec().memory.shard->cores()) program.launch_on(core);
    gather_rows(program,
                {[&plan](int64_t row) { return plan.source_of(row); }, {0, program.input().spec().padded_width()}});
    return;
  }
  const int64_t batch = tiled ? 1 : rows_per_barrier(output.page_size());
  const GridSize grid = params.single_core ? GridSize{1, 1} : program.grid();
  const int64_t period =
      std::lcm(batch, padding_period(page_shape(program.input().spec(), rank), page_shape(output.spec(), rank)));
  for (const auto& [core, pages] : program.loops(split_work(output.spec().pages(), grid), period)) {
    CircularBuffer& buffer = program.buffer(core, "pages", 2 * batch, output.page_size());
    if (tiled) {
      program.buffer(core, "padding", 1, output.page_size());
      program.reader(core, &Padding::read_tiles, plan, buffer, pages);
      program.writer(core, &Padding::write_tiles, plan, buffer, pages);
    } else {
      program.reader(core, &Padding::read_rows, plan, buffer, pages, batch);
      program.writer(core, write_pages, Stream{output, pages, buffer, batch});
    }
  }
}

}  // namespace tensim::kernels
