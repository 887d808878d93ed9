// Ops that find the largest elements: argmax and top-k.
#include <bit>

#include "kernels/common/streams.h"
#include "kernels/reduction/reduction.h"

namespace tensim::kernels {
namespace {

// Every core scans its columns of each row in software. The first core collects their winners and compares those.
struct ArgMaxScan {
  Program& program;
  std::vector<Share> columns;
  Semaphore& done;
  int64_t rows_per_result_page;

  Kernel scan(DataMover& core, Range share) const {
    TensorPages& input = program.input();
    TensorPages& output = program.output();
    const Cycles compare = program.step("element_compare");
    const LogicalCore leader = columns.front().core;
    const auto others = std::ssize(columns) - 1;
    for (int64_t row = 0; row < input.spec().rows(); ++row) {
      input.read(core, row, element_size(input.spec().dtype) * share.count, share.first);
      co_await core.noc_async_read_barrier();
      core.spend(compare * share.count);
      if ((row + 1) % rows_per_result_page != 0) continue;
      if (core.core() != leader) {
        core.noc_async_write(core.l1_of(leader), output.page_size() * 2);
        core.noc_semaphore_inc(done, leader);
        continue;
      }
      co_await core.noc_semaphore_wait(done, others);
      core.spend(compare * (others * output.spec().padded_width()));
      output.write(core, row / rows_per_result_page);
    }
    co_await core.noc_async_write_barrier();
  }
};

// A bitonic sort on the SFPU, of two tiles of values and two of indices at a step.
Kernel sort_rows(ComputeEngine& core, CircularBuffer& in, CircularBuffer& out, int64_t rows, int64_t width,
                 int64_t kept, Cycles step) {
  const auto merges = static_cast<int64_t>(std::bit_width(static_cast<uint64_t>(kept)));
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t tile = 0; tile < width; ++tile) {
      co_await core.cb_wait_front(in, 1);
      for (int64_t merge = 0; merge < ceil_div(merges * (merges + 1), 2); ++merge) {
        core.tile_regs_acquire();
        core.transpose_tiles(in, 4);
        core.sfpu_tiles(step, 1);
        core.pack_tiles(out, 4);
      }
      core.cb_pop_front(in, 1);
    }
    co_await core.cb_reserve_back(out, kept);
    core.cb_push_back(out, kept);
  }
}

Kernel write_values_and_indices(DataMover& core, Program& program, CircularBuffer& out, Range tiles) {
  for (int64_t tile = tiles.first; tile < tiles.end(); ++tile) {
    co_await core.cb_wait_front(out, 1);
    for (size_t i = 0; i < program.op().outputs.size(); ++i) program.output(i).write(core, tile);
    co_await core.noc_async_write_barrier();
    core.cb_pop_front(out, 1);
  }
}

}  // namespace

void expand(const ArgMax& params, Expansion& expansion) {
  TensorSpec input = expansion.input();
  const int last = std::max(static_cast<int>(input.shape.size()) - 1, 0);
  if (params.dim) check_dim(input, *params.dim);
  if (params.dim && *params.dim != last) input = expansion.swap_dims(input, *params.dim, last);
  input = expansion.to_layout(input, Layout::RowMajor);
  const Shape shape = params.dim ? Shape(input.shape.begin(), input.shape.begin() + last) : Shape{};
  const TensorSpec result = with_shape(with_layout(expansion.output(), Layout::RowMajor), shape);
  expansion.deliver(expansion.launch(ArgMax{params.dim ? std::optional(last) : std::nullopt}, {input}, result));
}

void build(const ArgMax& /*params*/, Program& program) {
  const TensorSpec& input = program.input().spec();
  const TensorSpec& output = program.output().spec();
  if (input.tiled() || output.tiled()) throw Error("argmax needs row-major tensors");
  constexpr int64_t kLeastShare = 32;  // Keeps every core's reads aligned.
  auto& plan = program.keep(ArgMaxScan{program, split_work(ceil_div(input.padded_width(), kLeastShare), program.grid()),
                                       program.semaphore("done"), std::max<int64_t>(input.rows() / output.rows(), 1)});
  for (const auto& [core, share] : plan.columns) {
    const Range columns = Range{share.first * kLeastShare, share.count * kLeastShare}.clipped(input.padded_width());
    program.buffer(core, "row", 1, element_size(input.dtype) * columns.count);
    program.reader(core, &ArgMaxScan::scan, plan, columns);
  }
}

void expand(const TopK& params, Expansion& expansion) {
  check_dim(expansion.input(), params.dim);
  const int last = std::max(static_cast<int>(expansion.input().shape.size()) - 1, 0);
  const bool swaps = params.dim != last;
  OpSpec op{TopK{last, params.k, params.largest},
            {expansion.to_layout(expansion.input(), Layout::Tile)},
            {},
            expansion.call().compute};
  if (swaps) op.inputs[0] = expansion.swap_dims(op.inputs[0], params.dim, last);
  for (TensorSpec output : expansion.call().outputs) {
    if (swaps) std::swap(output.shape.at(params.dim), output.shape.at(last));
    op.outputs.push_back(with_layout(output, Layout::Tile));
  }
  expansion.launch(op);
  if (!swaps) return;
  for (const TensorSpec& output : op.outputs) expansion.swap_dims(output, params.dim, last);
}

void build(const TopK& /*params*/, Program& program) {
  const TensorSpec& input = program.input().spec();
  if (!input.tiled()) throw Error("top-k needs a tiled input");
  const int64_t width = input.width_tiles();
  const int64_t kept = program.output().spec().width_tiles();
  for (const auto& [core, rows] : split_work(input.rows() / kTileSide, program.grid())) {
    CircularBuffer& in = program.buffer(core, "in", 4, input.dtype);
    // A sort too wide for L1 keeps its tiles in DRAM, which is not modelled.
    CircularBuffer& out = program.alias(core, "sorted", kept, program.output().spec().dtype);
    program.reader(core, read_pages, Stream{program.input(), {rows.first * width, rows.count * width}, in});
    program.compute(core, sort_rows, in, out, rows.count, width, kept, sfpu_cost(program.board(), "sort_step"));
    program.writer(core, write_values_and_indices, program, out, Range{rows.first * kept, rows.count * kept});
  }
}

Description describe(const ArgMax& /*params*/, const OpSpec& /*op*/) { return {"ArgMax"}; }

Description describe(const TopK& params, const OpSpec& op) {
  return {params.k == op.inputs[0].dim(params.dim) ? "Sort" : "TopK"};
}

}  // namespace tensim::kernels
