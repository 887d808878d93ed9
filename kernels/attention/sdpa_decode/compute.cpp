// Flash attention on a row or two of tiles. Its passes are so short that their set-up is much of the time.

#include <bit>

#include "kernels/attention/sdpa_decode/decode_core.h"

namespace tensim::kernels {
namespace {

constexpr double kFirstColumn = 0.25;  // The part of a tile that the SFPU goes through to reach that column.

}  // namespace

Kernel DecodeCore::compute(ComputeEngine& core) const {
  if (reads_position()) {
    co_await core.cb_wait_front(*position_, 1);
    core.cb_pop_front(*position_, 1);
  }
  if (chunks_.count == 0) co_return;
  core.spend(program_.step("decode_setup") + program_.step("matmul_startup"));
  const int64_t rows = split_.q_rows;
  for (int64_t head = heads_.first; head < heads_.end(); ++head) {
    const bool cold = head == heads_.first;
    if (starts_user(head) && !cold) core.cb_pop_front(*q_, q_tiles());
    if (starts_user(head) && q_rows_ != nullptr)
      co_await tilize_rows(core, {*q_rows_, *q_, 1, q_tiles(), program_.dst_tiles()});
    for (int64_t chunk = chunks_.first; chunk < chunks_.end(); ++chunk) co_await attend(core, cold, chunk);
    for (int64_t child = 0; child < children_; ++child) co_await merge_child(core, child == 0);
    if (parent_) {
      co_await move(core, cold, earlier_.values, sent_.values, split_.out_tiles());
      co_await move(core, false, earlier_.largest, sent_.largest, rows);
      co_await move(core, false, earlier_.total, sent_.total, rows);
    } else {
      if (sink_ != nullptr) co_await add_sink(core, cold);
      co_await normalize(core, cold);
    }
  }
}

Cycles DecodeCore::sfpu(std::string_view function, double share) const {
  return sfpu_cost(program_.board(), function) * (split_.half_tiles ? share / 2 : share);
}

int64_t DecodeCore::value_block() const {
  const int64_t block = std::min(split_.key_width, program_.dst_tiles());
  return std::has_single_bit(static_cast<uint64_t>(block)) ? std::min(block, split_.value_width) : 1;
}

// Each sets the formats of its operands and its result anew.
Kernel DecodeCore::pass(ComputeEngine& core, bool cold, Pass what, int64_t tiles, int64_t block) const {
  core.reconfigure();
  if (what.sfpu > Cycles()) core.spend(program_.step("sfpu_init"));
  co_await core.cb_wait_front(*what.a, tiles);
  co_await run_cold_pass(core, fetch_time(program_, cold), what, tiles, block);
}

Kernel DecodeCore::move(ComputeEngine& core, bool cold, CircularBuffer* from, CircularBuffer* to, int64_t tiles) const {
  co_await core.cb_wait_front(*from, tiles);
  co_await run_cold_pass(core, fetch_time(program_, cold), {.a = from, .out = to}, tiles, 1);
}

Kernel DecodeCore::scale(ComputeEngine& core, bool cold, CircularBuffer* values, CircularBuffer* factors,
                         int64_t block) const {
  co_await core.cb_wait_front(*factors, split_.q_rows);
  co_await pass(core, cold, {.op = TileOp::MultiplyBroadcast, .a = values, .b = factors, .out = values},
                split_.out_tiles(), block);
  core.cb_pop_front(*factors, split_.q_rows);
}

// The query by the keys, or the scores by the values. A `mask` is added while the product is still in Dst.
Kernel DecodeCore::multiply(ComputeEngine& core, bool cold, bool by_keys, CircularBuffer& to,
                            CircularBuffer* mask) const {
  CircularBuffer& in0 = by_keys ? *q_ : *scores_;
  CircularBuffer& in1 = by_keys ? *k_ : *v_;
  const int64_t width = by_keys ? split_.k_rows : split_.value_width;
  const int64_t depth = by_keys ? split_.key_width : split_.k_rows;
  const int64_t across = largest_divisor(width, program_.dst_tiles());
  const bool one_row = across < width || (by_keys && split_.dynamic_chunks);
  const int64_t down = one_row ? 1 : largest_divisor(split_.q_rows, program_.dst_tiles() / across);
  const int64_t tiles = split_.q_rows * width;
  core.reconfigure();
  co_await core.cb_wait_front(in1, depth * width);
  co_await core.cb_wait_front(in0, split_.q_rows * depth);
  core.spend(fetch_time(program_, cold));
  co_await core.cb_reserve_back(to, tiles);
  for (int64_t done = 0; done < tiles; done += down * across) {
    core.tile_regs_acquire();
    core.matmul_block(in0, in1, down, across, depth);
    if (mask != nullptr) {
      co_await core.cb_wait_front(*mask, scores());
      core.spend(fetch_time(program_, cold && done == 0));
      core.reconfigure();
      core.binary_tiles(sim::FpuOp::Add, *scaler_, *mask, down * across);
      core.reconfigure();
    }
    core.pack_tiles(to, down * across);
  }
  core.cb_push_back(to, tiles);
  core.cb_pop_front(in1, depth * width);
}

Kernel DecodeCore::find_scores(ComputeEngine& core, bool cold, int64_t chunk) const {
  const bool ends_cache = split_.causal && chunk + 1 == split_.chunks.end();
  std::vector<CircularBuffer*> masks;
  if (ends_cache || reads_mask()) masks.push_back(mask_);
  if (cuts_window(chunk)) masks.push_back(window_mask_);
  const bool fused = split_.dynamic_chunks && !masks.empty();
  co_await multiply(core, cold, true, *scores_, fused ? masks.back() : nullptr);
  for (size_t i = 0; i < masks.size() && !fused; ++i) {
    co_await core.cb_wait_front(*masks[i], scores());
    co_await pass(core, cold, {.op = TileOp::Add, .a = scores_, .b = masks[i], .out = scores_}, scores());
  }
  if (reads_mask()) core.cb_pop_front(*mask_, scores());
}

Kernel DecodeCore::reduce(ComputeEngine& core, bool cold, sim::ReduceOp op, bool with_earlier) const {
  CircularBuffer& to = op == sim::ReduceOp::Max ? *current_.largest : *current_.total;
  core.reconfigure();
  co_await core.cb_wait_front(*scaler_, 1);
  co_await core.cb_wait_front(*scores_, scores());
  co_await core.cb_reserve_back(to, split_.q_rows);
  core.spend(fetch_time(program_, cold) + program_.step("sfpu_init"));
  for (int64_t row = 0; row < split_.q_rows; ++row) {
    core.tile_regs_acquire();
    core.reconfigure();
    // Two half tiles have the faces of one tile.
    core.reduce_tiles(op, sim::ReduceAxis::Width, *scores_, ceil_div(split_.k_rows, split_.half_tiles ? 2 : 1));
    if (with_earlier) {
      core.copy_tiles(*earlier_.largest, 1);
      core.sfpu_tiles(sfpu("binary_maximum"), 1);
    }
    core.pack_tiles(to, 1);
  }
  core.cb_push_back(to, split_.q_rows);
}

Kernel DecodeCore::attend(ComputeEngine& core, bool first_head, int64_t chunk) const {
  const bool first = chunk == chunks_.first;
  const bool cold = first_head && first;
  co_await find_scores(core, cold, chunk);
  co_await reduce(core, cold, sim::ReduceOp::Max, !first);
  // Half tiles have only the approximate exponential.
  const Cycles exp = params().approximate_exp || split_.half_tiles
                         ? sfpu("exp_approximate")
                         : sfpu("arithmetic_scalar") + sfpu("exp") + program_.step("sfpu_init");
  co_await core.cb_wait_front(*current_.largest, split_.q_rows);
  co_await pass(core, cold,
                {.op = TileOp::AddBroadcast, .a = scores_, .b = current_.largest, .sfpu = exp, .out = scores_},
                scores(), std::min(split_.k_rows, program_.dst_tiles()));
  co_await reduce(core, cold, sim::ReduceOp::Sum, false);
  co_await multiply(core, cold, false, first ? *earlier_.values : *current_.values, nullptr);
  core.cb_pop_front(*scores_, scores());
  if (!first) co_await add_to_earlier(core, first_head && chunk == chunks_.first + 1);
  co_await move(core, cold, current_.largest, earlier_.largest, split_.q_rows);
  co_await move(core, cold, current_.total, earlier_.total, split_.q_rows);
}

Kernel DecodeCore::add_to_earlier(ComputeEngine& core, bool cold) const {
  const int64_t rows = split_.q_rows;
  const Cycles exp = sfpu("exp", kFirstColumn);
  co_await pass(core, cold,
                {.op = TileOp::Add, .a = earlier_.largest, .b = current_.largest, .sfpu = exp, .out = factor_}, rows);
  co_await pass(core, cold, {.op = TileOp::Multiply, .a = earlier_.total, .b = factor_, .out = earlier_.total}, rows);
  co_await scale(core, cold, earlier_.values, factor_, 1);
  co_await pass(
      core, cold,
      {.op = TileOp::Add, .a = current_.total, .b = earlier_.total, .b_use = Use::Consume, .out = current_.total},
      rows);
  co_await pass(
      core, cold,
      {.op = TileOp::Add, .a = earlier_.values, .b = current_.values, .b_use = Use::Consume, .out = earlier_.values},
      split_.out_tiles());
}

Kernel DecodeCore::merge_child(ComputeEngine& core, bool cold) const {
  const int64_t rows = split_.q_rows;
  co_await move(core, cold, received_.total, child_.total, rows);
  // One SFPU routine finds the larger score, both factors and the new total, on half of each tile.
  const std::array inputs{earlier_.largest, child_.largest, earlier_.total, child_.total};
  const std::array results{factor_, child_factor_, current_.largest, current_.total};
  for (CircularBuffer* input : inputs) co_await core.cb_wait_front(*input, rows);
  for (CircularBuffer* result : results) co_await core.cb_reserve_back(*result, rows);
  core.spend(fetch_time(program_, cold) + program_.step("sfpu_init"));
  for (int64_t row = 0; row < rows; ++row) {
    core.tile_regs_acquire();
    core.copy_tiles(*child_.total, std::ssize(inputs));
    core.sfpu_tiles(sfpu("exp") + sfpu("binary_maximum"), 1);
    core.pack_tiles(*factor_, std::ssize(results));
    for (CircularBuffer* result : results) core.cb_push_back(*result, 1);
  }
  for (CircularBuffer* input : inputs) core.cb_pop_front(*input, rows);
  co_await move(core, false, received_.values, child_.values, split_.out_tiles());
  co_await scale(core, cold, earlier_.values, factor_, value_block());
  co_await scale(core, cold, child_.values, child_factor_, value_block());
  co_await pass(
      core, cold,
      {.op = TileOp::Add, .a = earlier_.values, .b = child_.values, .b_use = Use::Consume, .out = earlier_.values},
      split_.out_tiles());
  co_await move(core, false, current_.largest, earlier_.largest, rows);
  co_await move(core, false, current_.total, earlier_.total, rows);
}

Kernel DecodeCore::add_sink(ComputeEngine& core, bool cold) const {
  const int64_t rows = split_.q_rows;
  const Cycles exp = sfpu("exp", kFirstColumn);
  co_await pass(
      core, cold,
      {.a = sink_, .a_use = Use::Keep, .b = earlier_.largest, .sfpu = sfpu("binary_maximum"), .out = current_.largest},
      rows);
  Pass difference{
      .op = TileOp::Add, .a = earlier_.largest, .a_use = Use::Keep, .b = current_.largest, .sfpu = exp, .out = factor_};
  co_await pass(core, cold, difference, rows);
  co_await pass(core, cold, {.op = TileOp::Multiply, .a = earlier_.total, .b = factor_, .out = earlier_.total}, rows);
  difference.a = sink_;
  difference.out = child_factor_;
  co_await pass(core, cold, difference, rows);
  core.cb_pop_front(*current_.largest, rows);
  co_await pass(
      core, cold,
      {.op = TileOp::Add, .a = earlier_.total, .b = child_factor_, .b_use = Use::Consume, .out = earlier_.total}, rows);
  co_await scale(core, cold, earlier_.values, factor_, value_block());
}

Kernel DecodeCore::normalize(ComputeEngine& core, bool cold) const {
  co_await pass(core, cold, {.a = earlier_.total, .sfpu = sfpu("reciprocal_fp32", kFirstColumn), .out = earlier_.total},
                split_.q_rows);
  co_await scale(core, cold, earlier_.values, earlier_.total, value_block());
  co_await core.cb_wait_front(*earlier_.largest, split_.q_rows);
  core.cb_pop_front(*earlier_.largest, split_.q_rows);
  if (q_rows_ != nullptr) {
    core.spend(fetch_time(program_, cold));
    co_await untilize_rows(core, {*earlier_.values, *out_, 1, split_.out_tiles(), program_.dst_tiles()});
  } else {
    co_await move(core, cold, earlier_.values, out_, split_.out_tiles());
  }
}

}  // namespace tensim::kernels
