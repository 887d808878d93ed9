#include "kernels/attention/flash_attention.h"

namespace tensim::kernels {

FlashAttention::FlashAttention(Program& program, LogicalCore core, int64_t q_rows, int64_t k_rows, bool masks,
                               bool approximate_exp)
    : program(program),
      q_rows(q_rows),
      k_rows(k_rows),
      key_width(program.input(1).spec().width_tiles()),
      value_width(program.input(2).spec().width_tiles()),
      exp(sfpu_cost(program.board(), approximate_exp ? "exp_approximate" : "exp")),
      q(&program.buffer(core, "q", 2 * q_rows * key_width, program.input(0).spec().dtype)),
      k(&program.buffer(core, "k", 2 * k_rows * key_width, program.input(1).spec().dtype)),
      v(&program.buffer(core, "v", 2 * k_rows * value_width, program.input(2).spec().dtype)),
      scores(&program.buffer(core, "scores", q_rows * k_rows, DataType::BFloat16)),
      statistic(&program.buffer(core, "statistics", 4 * q_rows, DataType::BFloat16)),
      sum(&program.buffer(core, "sum", 2 * q_rows * value_width, DataType::BFloat16)),
      out(&program.buffer(core, "out", q_rows * value_width, program.output().spec().dtype)) {
  if (masks) mask = &program.buffer(core, "mask", 2 * q_rows * k_rows, DataType::BFloat16);
}

Kernel FlashAttention::read(DataMover& core, TileMatrix matrix, CircularBuffer& buffer, Range rows, int64_t cores,
                            std::optional<Range> columns) const {
  const int64_t threshold = barrier_threshold(matrix.tensor->page_size(), cores);
  const Range across = columns.value_or(Range{0, matrix.columns});
  co_await core.cb_reserve_back(buffer, rows.count * across.count);
  int64_t issued = 0;
  for (int64_t row = rows.first; row < std::min(rows.end(), matrix.rows); ++row) {
    for (int64_t column = across.first; column < std::min(across.end(), matrix.columns); ++column) {
      matrix.tensor->read(core, matrix.base + row * matrix.columns + column);
      if (++issued % threshold == 0) co_await core.noc_async_read_barrier();
    }
  }
  co_await core.noc_async_read_barrier();
  core.cb_push_back(buffer, rows.count * across.count);
}

Kernel FlashAttention::make_mask(DataMover& core) const {
  co_await core.cb_reserve_back(*mask, q_rows * k_rows);
  core.noc_async_copy_local(q_rows * k_rows, tile_size(DataType::Bfp4), program.board().risc.read_issue);
  co_await core.noc_async_read_barrier();
  core.cb_push_back(*mask, q_rows * k_rows);
}

Kernel FlashAttention::multiply(ComputeEngine& core, CircularBuffer& in0, CircularBuffer& in1, CircularBuffer& to,
                                int64_t width, int64_t depth) const {
  const int64_t across = largest_divisor(width, program.dst_tiles());
  const int64_t down = across == width ? largest_divisor(q_rows, program.dst_tiles() / across) : 1;
  co_await core.cb_wait_front(in0, q_rows * depth);
  co_await core.cb_wait_front(in1, depth * width);
  for (int64_t done = 0; done < q_rows * width; done += down * across) {
    core.tile_regs_acquire();
    core.matmul_block(in0, in1, down, across, depth);
    co_await core.cb_reserve_back(to, down * across);
    core.pack_tiles(to, down * across);
    core.cb_push_back(to, down * across);
  }
  core.cb_pop_front(in1, depth * width);
}

Kernel FlashAttention::attend(ComputeEngine& core, bool first, bool masked) const {
  const int64_t tiles = q_rows * k_rows;
  const int64_t block = largest_divisor(k_rows, program.dst_tiles());
  co_await multiply(core, *q, *k, *scores, k_rows, key_width);
  if (masked) {
    co_await run_pass(core, {.op = TileOp::Add, .a = scores, .b = mask, .b_use = Use::Consume, .out = scores}, tiles,
                      block);
  }
  co_await core.cb_wait_front(*scores, tiles);
  for (int64_t row = 0; row < q_rows; ++row) {
    co_await run_reduction(core, {.op = sim::ReduceOp::Max, .in = scores, .use = Use::Keep, .out = statistic}, k_rows,
                           k_rows);
  }
  // `approximate_exp` is only for the running statistics.
  const Cycles quick_exp = sfpu_cost(program.board(), "exp_approximate");
  co_await run_pass(core, {.op = TileOp::AddBroadcast, .a = scores, .b = statistic, .sfpu = quick_exp, .out = scores},
                    tiles, block);
  // The packer adds the exponentials up as it writes them.
  core.pack_tiles_accumulating(*statistic, tiles);
  co_await multiply(core, *scores, *v, *sum, value_width, k_rows);
  core.cb_pop_front(*scores, tiles);
  if (first) co_return;
  co_await rescale(core);
  core.cb_pop_front(*sum, q_rows * value_width);
  core.cb_pop_front(*statistic, q_rows);
}

Kernel FlashAttention::rescale(ComputeEngine& core) const {
  co_await run_pass(core, {.op = TileOp::Add, .a = statistic, .b = statistic, .sfpu = exp, .out = statistic}, q_rows,
                    1);
  co_await run_pass(core, {.op = TileOp::Multiply, .a = statistic, .b = statistic, .out = statistic}, q_rows, 1);
  co_await run_pass(core, {.op = TileOp::MultiplyBroadcast, .a = sum, .b = statistic, .out = sum}, q_rows * value_width,
                    largest_divisor(value_width, program.dst_tiles()));
}

Kernel FlashAttention::finish(ComputeEngine& core) const {
  const Cycles reciprocal = sfpu_cost(program.board(), "reciprocal");
  for (int64_t row = 0; row < q_rows; ++row) {
    co_await run_reduction(core, {.in = statistic, .sfpu = reciprocal, .out = statistic}, 1, 1);
  }
  co_await run_pass(core, {.op = TileOp::MultiplyBroadcast, .a = sum, .b = statistic, .out = out}, q_rows * value_width,
                    largest_divisor(value_width, program.dst_tiles()));
  core.cb_pop_front(*statistic, q_rows);
  core.cb_pop_front(*q, q_rows * key_width);
}

}  // namespace tensim::kernels
