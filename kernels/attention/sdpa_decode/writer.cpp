// The writer makes the masks, carries results up the tree, and at its root writes the output.

#include "kernels/attention/sdpa_decode/decode_core.h"
#include "kernels/core/streams.h"

namespace tensim::kernels {

Kernel DecodeCore::write(DataMover& core) const {
  if (reads_position()) {
    co_await core.cb_wait_front(*writer_position_, 1);
    core.cb_pop_front(*writer_position_, 1);
  }
  if (chunks_.count == 0) co_return;
  core.spend(program_.step("decode_setup") + program_.step("scaler_tile"));
  co_await zero_tile(core);
  core.cb_push_back(*scaler_, 2);
  core.spend(program_.step("element_store") * kTileSide);
  if (cuts_window(chunks_.first)) co_await make_mask(core, *window_mask_, split_.window_start, false);
  if (split_.causal) co_await make_mask(core, *mask_, split_.position, true);
  for (int64_t head = heads_.first; head < heads_.end(); ++head) {
    for (int64_t round = 0; round < children_; ++round) co_await receive(core, round);
    co_await (parent_ ? send(core) : write_result(core, head));
  }
}

// The NoC copies zeros from a small area of L1.
Kernel DecodeCore::zero_tile(DataMover& core) const {
  constexpr Bytes kZeros{512};
  core.noc_async_copy_local(split_.working_tile() / kZeros, kZeros, program_.board().risc.read_issue);
  co_await core.noc_async_read_barrier();
}

// The RISC stores the hidden part of the tile that has the `edge`, and the first tile that is all hidden. The NoC
// copies the others.
Kernel DecodeCore::make_mask(DataMover& core, CircularBuffer& mask, int64_t edge, bool hides_later) const {
  const Bytes tile = split_.working_tile();
  const int64_t before = edge / kTileSide % split_.k_rows;
  const int64_t after = split_.k_rows - 1 - before;
  const int64_t hidden_columns = hides_later ? kTileSide - 1 - edge % kTileSide : edge % kTileSide;
  const bool hides_a_tile = (hides_later ? after : before) > 0;
  const bool shows_a_tile = (hides_later ? before : after) > 0;
  co_await core.cb_reserve_back(mask, scores());
  co_await zero_tile(core);
  if (shows_a_tile) co_await zero_tile(core);
  const Bytes stored = Bytes(tile.count / kTileSide) * (hidden_columns + (hides_a_tile ? kTileSide : 0));
  core.spend(fill_cost(program_.board(), stored));
  core.noc_async_copy_local(scores() - 1 - (hides_a_tile ? 1 : 0) - (shows_a_tile ? 1 : 0), tile,
                            program_.step("local_read"));
  co_await core.noc_async_read_barrier();
  core.cb_push_back(mask, scores());
}

Kernel DecodeCore::receive(DataMover& core, int64_t round) const {
  co_await core.noc_semaphore_wait(*rounds_[round], 1);
  for (CircularBuffer* part : {received_.total, received_.largest, received_.values}) {
    co_await core.cb_reserve_back(*part, part->pages());
    core.noc_async_copy_local(1, split_.working_tile() * part->pages(), program_.step("local_read"));
    co_await core.noc_async_read_barrier();
    core.cb_push_back(*part, part->pages());
  }
}

Kernel DecodeCore::send(DataMover& core) const {
  const LogicalCore parent = parent_.value_or(LogicalCore());
  const std::array parts{sent_.total, sent_.largest, sent_.values};
  for (CircularBuffer* part : parts) co_await core.cb_wait_front(*part, part->pages());
  for (const CircularBuffer* part : parts)
    core.noc_async_write(core.l1_of(parent), split_.working_tile() * part->pages());
  co_await core.noc_async_write_barrier();
  core.noc_semaphore_inc(*rounds_[send_round_], parent);
  for (CircularBuffer* part : parts) core.cb_pop_front(*part, part->pages());
}

// With several KV heads, each has only some rows of the user's tiles, and writes them as rows of faces.
Kernel DecodeCore::write_result(DataMover& core, int64_t head) const {
  TensorPages& output = program_.output();
  const TensorSpec& spec = output.spec();
  const int64_t pages = spec.pages() / split_.users;
  const int64_t first = head / split_.kv_heads * pages;
  const int64_t threshold = barrier_threshold(out_->page_size(), split_.active_cores());
  co_await core.cb_wait_front(*out_, split_.out_tiles());
  if (split_.kv_heads == 1 && spec.in_l1_shards()) {
    if (head == 0) output.note_all_shards();
  } else if (split_.kv_heads == 1 || !spec.tiled()) {
    const int64_t own = pages / split_.kv_heads;
    for (int64_t page = 0; page < own; ++page) {
      output.write(core, first + head % split_.kv_heads * own + page);
      if ((page + 1) % threshold == 0) co_await core.noc_async_writes_flushed();
    }
  } else {
    const int64_t rows = spec.dim(-2) / split_.kv_heads;
    const int64_t width = spec.width_tiles();
    // Rows of a face follow each other in memory. DRAM is taken to combine those that share a burst, so the first of
    // them carries the bytes, and the others cost only their issue.
    const Bytes size = output.face_row_size();
    const int64_t combined = spec.in_dram() ? std::max<int64_t>(program_.board().dram.alignment / size, 1) : 1;
    const Cycles issue = program_.step("page_address") + program_.board().risc.write_issue;
    for (int64_t piece = 0; piece < rows * width; ++piece) {
      const int64_t own = piece % rows;
      const int64_t page = first + (head % split_.kv_heads * rows + own) / kTileSide * width + piece / rows;
      core.spend(program_.step("head_row"));
      for (int face = 0; face < 2; ++face) {
        if (own % combined == 0) {
          output.write(core, page, size * std::min(combined, rows - own));
        } else {
          core.spend(issue);
        }
      }
      if ((piece + 1) % threshold == 0) co_await core.noc_async_writes_flushed();
    }
  }
  co_await core.noc_async_write_barrier();
  core.cb_pop_front(*out_, split_.out_tiles());
}

}  // namespace tensim::kernels
