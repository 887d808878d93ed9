// The data movers find the largest elements in software. Only along an outer dimension does the SFPU.

#include "kernels/core/streams.h"
#include "kernels/reduction/arg_max/op.h"
#include "kernels/reduction/signals.h"
#include "kernels/shape/page_streams.h"

namespace tensim::kernels {
namespace {

// Every core scans its columns of each row. The first core collects their winners, a page of results at a time.
struct RowScan {
  Program& program;
  std::vector<Share> columns;
  Semaphore& start;
  Semaphore& done;
  int64_t rows_per_page;
  int64_t results_per_page;
  Cycles compare;

  [[nodiscard]] int64_t pages() const { return program.input().spec().rows() / rows_per_page; }

  Kernel scan_rows(DataMover& core, Range rows, Range share) const {
    TensorPages& input = program.input();
    for (int64_t row = rows.first; row < rows.end(); ++row) {
      input.read(core, row, element_size(input.spec().dtype) * share.count, share.first);
      co_await core.noc_async_read_barrier();
      core.spend(compare * share.count);
    }
  }

  // `turn` and `half` stand for the words in L1 through which the two data movers meet.
  Kernel assist(DataMover& core, Range share, CircularBuffer& turn, CircularBuffer& half) const {
    for (int64_t page = 0; page < pages(); ++page) {
      co_await core.cb_wait_front(turn, 1);
      core.cb_pop_front(turn, 1);
      co_await scan_rows(core, Range{page * rows_per_page, rows_per_page}.second_half(), share);
      core.cb_push_back(half, 1);
    }
  }

  Kernel scan(DataMover& core, Range share, CircularBuffer* turn, CircularBuffer* half) const {
    const LogicalCore leader = columns.front().core;
    const int64_t others = std::ssize(columns) - 1;
    for (int64_t page = 0; page < pages(); ++page) {
      if (page > 0 && core.core() != leader) co_await core.noc_semaphore_wait(start, 1);
      const Range rows{page * rows_per_page, rows_per_page};
      if (turn != nullptr) core.cb_push_back(*turn, 1);
      co_await scan_rows(core, turn != nullptr ? rows.first_half() : rows, share);
      if (turn != nullptr) {
        co_await core.cb_wait_front(*half, 1);
        core.cb_pop_front(*half, 1);
      }
      if (core.core() != leader) {
        core.noc_async_write(core.l1_of(leader), Bytes(4) * results_per_page);
        core.noc_async_write(core.l1_of(leader), element_size(program.input().spec().dtype) * results_per_page);
        co_await core.noc_async_write_barrier();
        co_await signal_one(core, done, leader);
        continue;
      }
      if (others > 0) co_await core.noc_semaphore_wait(done, others);
      core.spend(compare * ((others + 1) * results_per_page));
      program.output().write(core, page);
      co_await core.noc_async_write_barrier();
      if (others > 0) co_await signal_all(core, start, box());
    }
  }

  [[nodiscard]] CoreRange box() const {
    const int last = static_cast<int>(columns.size()) - 1;
    return {{0, 0}, {last / program.grid().y, std::min(last, program.grid().y - 1)}};
  }
};

void build_on_rows(const ArgMax& params, Program& program) {
  const TensorSpec& input = program.input().spec();
  const TensorSpec& output = program.output().spec();
  const sim::Board& board = program.board();
  // Every core's reads stay aligned. TTNN takes each element for two bytes here.
  const int64_t least = alignment_of(input, board).count / 2;
  const int64_t cores = std::clamp<int64_t>(params.cores.value_or(board.grid.cores()), 1, board.grid.cores());
  std::vector<Share> columns = split_work(ceil_div(input.padded_width(), least), {static_cast<int>(cores), 1});
  for (int index = 0; auto& [core, share] : columns) {
    core = nth_core(index++, board.grid, CoreOrder::DownColumns);
    share = Range{share.first * least, share.count * least}.clipped(input.padded_width());
  }
  const auto& plan = program.keep(RowScan{program, columns, program.semaphore("start"), program.semaphore("done"),
                                          ceil_div(input.rows(), output.rows()), output.padded_width(),
                                          program.step("argmax_element")});
  const bool assisted = params.two_readers && plan.results_per_page > 1;
  const auto aligned = [](Bytes size) { return round_up(size, Bytes(32)); };
  const Bytes element = element_size(input.dtype);
  for (const auto& [core, share] : plan.columns) {
    program.buffer(core, "row", assisted ? 2 : 1, aligned(element * round_up(share.count, least)));
    program.buffer(core, "indices", std::ssize(columns) + 1, aligned(Bytes(4) * plan.results_per_page));
    program.buffer(core, "values", std::ssize(columns), aligned(element * plan.results_per_page));
    CircularBuffer* const turn = assisted ? &program.alias(core, "turn", 1, input.dtype) : nullptr;
    CircularBuffer* const half = assisted ? &program.alias(core, "half", 1, input.dtype) : nullptr;
    program.mover(core, sim::Risc::Ncrisc, NocId::Noc1, &RowScan::scan, plan, share, turn, half);
    if (assisted) program.mover(core, sim::Risc::Brisc, NocId::Noc0, &RowScan::assist, plan, share, *turn, *half);
  }
}

// One core reads every tile, and looks at each element that is not padding.
Kernel scan_tiles(DataMover& core, Program& program, bool along_width) {
  TensorPages& input = program.input();
  TensorPages& output = program.output();
  const TensorSpec& spec = input.spec();
  const Cycles compare = program.step("argmax_element");
  const Cycles store = program.step("element_store");
  const int64_t kept = spec.dim(along_width ? -2 : -1);
  const int64_t scanned = spec.dim(along_width ? -1 : -2);
  const int64_t lines = along_width ? spec.height_tiles() : spec.width_tiles();
  const int64_t length = along_width ? spec.width_tiles() : spec.height_tiles();
  int64_t found = 0;
  int64_t written = 0;
  for (int64_t line = 0; line < spec.batches() * lines; ++line) {
    const int64_t results = Range{line % lines * kTileSide, kTileSide}.clipped(kept).count;
    for (int64_t tile = 0; tile < length; ++tile) {
      input.read(core, along_width ? line * length + tile : (line / lines * length + tile) * lines + line % lines);
      co_await core.noc_async_read_barrier();
      core.spend(compare * (results * Range{tile * kTileSide, kTileSide}.clipped(scanned).count));
    }
    core.spend(store * results);
    found += results;
    for (; written < std::min(found / output.spec().dim(-1), output.spec().pages()); ++written) {
      output.write(core, written);
      co_await core.noc_async_write_barrier();
    }
  }
}

// The largest values so far and their indices stay in Dst.
Kernel compare_tiles(ComputeEngine& core, CircularBuffer& in, CircularBuffer& out, int64_t results, int64_t length,
                     const sim::Board& board) {
  const Cycles fill = sfpu_cost(board, "fill");
  const Cycles select = sfpu_cost(board, "binary_compare") + fill + sfpu_cost(board, "binary_where") * 2;
  for (int64_t result = 0; result < results; ++result) {
    core.tile_regs_acquire();
    for (int64_t tile = 0; tile < length; ++tile) {
      co_await core.cb_wait_front(in, 1);
      core.copy_tiles(in, 1);
      core.cb_pop_front(in, 1);
      core.sfpu_tiles(tile == 0 ? fill : select, 1);
    }
    co_await core.cb_reserve_back(out, 1);
    core.pack_tiles(out, 1);
    core.cb_push_back(out, 1);
  }
}

void build_outer(int dim, Program& program) {
  program.set_compute({.fp32_dest_acc = true});
  TensorPages& input = program.input();
  const Shape pages = page_shape(input.spec());
  const int64_t length = pages.at(dim);
  const int64_t inner = strides_of(pages).at(dim);
  const int64_t results = input.spec().pages() / length;
  const IndexMap page_of({{results / inner, length * inner}, {inner, 1}, {length, inner}});
  for (const auto& [core, share] : program.deal(results)) {
    CircularBuffer& in = program.buffer(core, "in", 2, input.spec().dtype);
    CircularBuffer& out = program.buffer(core, "out", 2, program.output().spec().dtype);
    program.reader(core, read_pages, Stream{input, {share.first * length, share.count * length}, in, 1, page_of});
    program.compute(core, compare_tiles, in, out, share.count, length, program.board());
    program.writer(core, write_pages, Stream{program.output(), share, out});
  }
}

}  // namespace

void build(const ArgMax& params, Program& program) {
  const TensorSpec& input = program.input().spec();
  const TensorSpec& output = program.output().spec();
  const int64_t from_end = params.dim ? std::ssize(input.shape) - *params.dim : 1;
  if (output.tiled() != (from_end > 2) || (!input.tiled() && from_end > 1))
    throw Error("argmax has no kernel for this dimension in these layouts");
  if (output.tiled()) {
    build_outer(*params.dim, program);
  } else if (input.tiled()) {
    program.buffer({0, 0}, "tile", 1, input.dtype);
    program.buffer({0, 0}, "results", 1, output.page_size());
    program.reader({0, 0}, scan_tiles, program, from_end < 2);
  } else {
    build_on_rows(params, program);
  }
}

}  // namespace tensim::kernels
