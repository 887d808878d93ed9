// The writer brings in the input. The reader brings in the indices, and picks the elements one by one.

#include <cmath>

#include "kernels/core/flushed_writes.h"
#include "kernels/indexing/gather/op.h"

namespace tensim::kernels {
namespace {

constexpr int64_t kLongestResidentRow = 60;  // In tiles, for the kernels that are not codegen's.
constexpr int64_t kCodegenBatch = 4;
constexpr int64_t kTileElements = kTileSide * kTileSide;

// A core makes the output's tiles `units`, or if it streams, those columns of every row.
struct GatherTiles {
  Program& program;
  int64_t batch = 1;  // Tiles to a barrier.
  int64_t chunk = 0;  // If not 0, the input's row streams past each tile of indices, this many tiles at a time.

  [[nodiscard]] int64_t in_width() const { return program.op().input(Gather::Input).width_tiles(); }
  [[nodiscard]] const TensorSpec& indices() const { return program.op().input(Gather::Indices); }

  // Runs of the output's tiles, for each of which the input's row is read once.
  [[nodiscard]] std::vector<Range> runs(Range units) const {
    const int64_t width = indices().width_tiles();
    std::vector<Range> all;
    for (int64_t tile = units.first; chunk == 0 && tile < units.end(); tile = all.back().end())
      all.push_back(Range{tile, width - tile % width}.clipped(units.end()));
    for (int64_t row = 0; chunk > 0 && row < indices().rows() / kTileSide; ++row) {
      for (int64_t column = units.first; column < units.end(); ++column) all.push_back({row * width + column, 1});
    }
    return all;
  }

  // With chunks of one tile, the reader first marks the tiles that its indices name, and looks only into those.
  // The indices are taken to be spread evenly.
  Kernel pick_from_stream(DataMover& core, CircularBuffer& in) const {
    const int64_t chunks = ceil_div(in_width(), chunk);
    const Cycles scan = program.step("element_compare") * kTileElements;
    const Cycles picks = (program.step("gather_element") - program.step("element_compare")) * kTileElements;
    const auto named =
        static_cast<double>(std::min(indices().dim(-2), kTileSide) * std::min(indices().dim(-1), kTileSide));
    const double scanned = chunk == 1 ? -std::expm1(-named / static_cast<double>(chunks)) : 1;
    const Cycles each = scan * scanned + picks * (1 / static_cast<double>(chunks));
    if (chunk == 1) core.spend(scan);
    for (int64_t done = 0; done < in_width(); done += chunk) {
      const int64_t count = std::min(chunk, in_width() - done);
      co_await core.cb_wait_front(in, count);
      core.spend(each);
      core.cb_pop_front(in, count);
    }
  }

  Kernel read(DataMover& core, Range units, CircularBuffer& in, CircularBuffer& out) const {
    const Cycles picks = program.step("gather_element") * kTileElements;
    for (const Range run : runs(units)) {
      for (int64_t tile = run.first; tile < run.end(); ++tile) {
        program.input(Gather::Indices).read(core, tile);
        co_await core.noc_async_read_barrier();
        co_await core.cb_reserve_back(out, 1);
        if (chunk > 0) {
          co_await pick_from_stream(core, in);
        } else {
          co_await core.cb_wait_front(in, in_width());
          core.spend(picks);
        }
        core.cb_push_back(out, 1);
      }
      if (chunk == 0) core.cb_pop_front(in, in_width());
    }
  }

  Kernel write(DataMover& core, Range units, CircularBuffer& in, CircularBuffer& out) const {
    TensorPages& input = program.input();
    const int64_t piece = chunk > 0 ? chunk : in_width();
    for (const Range run : runs(units)) {
      const int64_t first = run.first / indices().width_tiles() * in_width() % input.spec().pages();
      for (int64_t done = 0; done < in_width(); done += piece)
        co_await read_pages(core, {input, {first + done, std::min(piece, in_width() - done)}, in, batch});
      const Stream results{program.output(), run, out, batch};
      co_await (batch > 1 ? flush_pages(core, results) : write_pages(core, results));
    }
    co_await core.noc_async_write_barrier();
  }
};

void gather_tiles(const Gather& params, Program& program) {
  const TensorSpec& input = program.input().spec();
  const TensorSpec& indices = program.op().input(Gather::Indices);
  const int64_t rows = indices.rows() / kTileSide;
  const int64_t width = indices.width_tiles();
  GatherTiles& plan = program.keep(GatherTiles{program, params.codegen ? kCodegenBatch : 1});
  int64_t held = input.width_tiles();
  int64_t results = params.codegen ? std::max(width, kCodegenBatch) : 1;
  const int64_t room = (program.board().l1_free() - program.l1_used() - indices.page_size()) / input.page_size();
  if (params.codegen && held + results > room) {
    results = 1;
    plan.chunk = ceil_div(held, ceil_div(held, std::max<int64_t>(room - 1, 2)));
    held = plan.chunk;
  } else if (!params.codegen && std::max(held, width) > kLongestResidentRow) {
    plan.chunk = 1;
    held = 2;
  }
  // With fewer rows than cores, codegen's kernels deal out single tiles.
  const int64_t unit = plan.chunk > 0 || (params.codegen && rows < program.grid().cores()) ? 1 : width;
  const CoreOrder order = params.codegen ? CoreOrder::DownColumns : CoreOrder::AlongRows;
  for (const auto& [core, share] : split_work(plan.chunk > 0 ? width : rows * width / unit, program.grid(), order)) {
    const Range units{share.first * unit, (unit == width ? program.loop(share.count) : share.count) * unit};
    CircularBuffer& in = program.buffer(core, "input", held, input.dtype);
    CircularBuffer& out = program.buffer(core, "out", results, input.dtype);
    program.buffer(core, "indices", 1, indices.dtype);
    program.reader(core, &GatherTiles::read, plan, units, in, out);
    program.writer(core, &GatherTiles::write, plan, units, in, out);
  }
}

struct GatherRows {
  Program& program;
  Range rows;
  Range columns;  // Of the indices.
  CircularBuffer& in;
  CircularBuffer& out;

  Kernel read(DataMover& core) const {
    TensorPages& indices = program.input(Gather::Indices);
    const Cycles picks = (program.step("element_copy") + program.step("element_store")) * columns.count;
    for (int64_t row = rows.first; row < rows.end(); ++row) {
      indices.read(core, row, element_size(indices.spec().dtype) * columns.count, columns.first);
      co_await core.noc_async_read_barrier();
      co_await core.cb_wait_front(in, 1);
      co_await core.cb_reserve_back(out, 1);
      core.spend(picks);
      core.cb_push_back(out, 1);
      core.cb_pop_front(in, 1);
    }
  }

  Kernel write(DataMover& core) const {
    for (int64_t row = rows.first; row < rows.end(); ++row) {
      co_await read_pages(core, {program.input(), {row % program.input().spec().pages(), 1}, in});
      co_await core.cb_wait_front(out, 1);
      program.output().write(core, row, out.page_size(), columns.first);
      co_await core.noc_async_write_barrier();
      core.cb_pop_front(out, 1);
    }
  }
};

// The cores share the rows, or if the indices' rows are long, their columns.
void gather_rows(Program& program) {
  const TensorSpec& input = program.input().spec();
  const TensorSpec& indices = program.op().input(Gather::Indices);
  const Range rows{0, indices.rows()};
  const Range columns{0, indices.dim(-1)};
  const bool by_columns = columns.count > kLongestResidentRow * kTileSide;
  for (const auto& [core, share] :
       split_work(by_columns ? columns.count : rows.count, program.grid(), CoreOrder::AlongRows)) {
    const Range own = by_columns ? share : columns;
    program.buffer(core, "indices", 1, element_size(indices.dtype) * own.count);
    const auto& plan = program.keep(GatherRows{program, program.loop(by_columns ? rows : share), own,
                                               program.buffer(core, "input", by_columns ? 2 : 1, input.page_size()),
                                               program.buffer(core, "out", 1, element_size(input.dtype) * own.count)});
    program.reader(core, &GatherRows::read, plan);
    program.writer(core, &GatherRows::write, plan);
  }
}

}  // namespace

void build(const Gather& params, Program& program) {
  const TensorSpec& indices = program.op().input(Gather::Indices);
  if (program.input().spec().layout != indices.layout || program.output().spec().pages() != indices.pages())
    throw Error("a gather needs indices with its input's layout and its output's shape");
  if (indices.tiled()) {
    gather_tiles(params, program);
  } else {
    gather_rows(program);
  }
}

}  // namespace tensim::kernels
