#include "kernels/attention/sdpa_decode/split.h"

#include <bit>
#include <numeric>

#include "base/error.h"
#include "kernels/core/ops.h"

namespace tensim::kernels {
namespace {

int64_t capacity_of(const SdpaDecode& params, const OpTensors& op) {
  const TensorSpec& keys = op.input(SdpaDecode::Key);
  if (!params.paged) return keys.height_tiles();
  const int64_t blocks = op.has(SdpaDecode::PageTable) ? op.input(SdpaDecode::PageTable).dim(-1)
                                                       : keys.dim(-4) / op.input(SdpaDecode::Query).batches();
  return std::max<int64_t>(blocks, 1) * keys.height_tiles();
}

void share_cores(DecodeSplit& split, int64_t most_per_head) {
  const int64_t available = split.grid.cores();
  if (split.users > available) {
    split.heads_per_core = ceil_div(split.users, available) * split.kv_heads;
    return;
  }
  const int64_t per_head = most_per_head > 0 ? std::min(most_per_head, available) : available;
  const int64_t per_user = std::min(available / split.users, per_head * split.kv_heads);
  split.cores_per_head = std::max<int64_t>(per_user / split.kv_heads, 1);
  split.heads_per_core = ceil_div(split.kv_heads, per_user);
  while (split.kv_heads % split.heads_per_core != 0) ++split.heads_per_core;
}

void cut_chunks(DecodeSplit& split, const SdpaDecode& params, bool fp32_dst) {
  constexpr int64_t kLongestDefault = 16;
  const int64_t last = split.capacity * kTileSide - 1;
  split.position = std::clamp<int64_t>(params.position.value_or(last), 0, last);
  const int64_t rows = split.position / kTileSide + 1;
  split.dynamic_chunks = params.paged && params.k_chunk <= 0;
  if (split.dynamic_chunks) {
    split.most_k_rows = fp32_dst ? 4 : 8;
    split.k_rows = std::min(static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(rows))), split.most_k_rows);
  } else {
    split.k_rows = params.k_chunk > 0 ? ceil_div(params.k_chunk, kTileSide) : std::gcd(split.capacity, kLongestDefault);
    split.most_k_rows = split.k_rows;
  }
  if (const int64_t window = params.sliding_window.value_or(0); window > 0)
    split.window_start = std::max<int64_t>(split.position + 1 - window, 0);
  const int64_t first = split.window_start / kTileSide / split.k_rows;
  split.chunks = {first, ceil_div(rows, split.k_rows) - first};
}

}  // namespace

DecodeSplit::DecodeSplit(const SdpaDecode& params, const OpTensors& op, const sim::Board& board)
    : grid(params.grid.value_or(board.grid)),
      kv_heads(op.input(SdpaDecode::Key).dim(-3)),
      key_width(op.input(SdpaDecode::Key).width_tiles()),
      value_width(op.input(SdpaDecode::Value).width_tiles()),
      capacity(capacity_of(params, op)),
      causal(params.causal || params.position.has_value()) {
  const TensorSpec& q = op.input(SdpaDecode::Query);
  if (!op.input(SdpaDecode::Key).tiled() || grid.x < 1 || grid.y < 1)
    throw Error("attention needs a tiled cache, and a grid");
  if (params.latent && q.memory.shard && q.memory.shard->height >= kTileSide)
    head_groups = ceil_div(q.dim(-2), q.memory.shard->height);
  users = q.batches() * head_groups;
  q_rows = ceil_div(q.height_tiles(), head_groups);
  half_tiles = causal && q.dim(-2) <= kTileSide / 2 && q.dtype == DataType::BFloat16;
  share_cores(*this, params.max_cores_per_head);
  output_cores_first = (q.sharded() || op.outputs.at(0).sharded()) && users <= grid.cores();
  cut_chunks(*this, params, op.compute.fp32_dest_acc);
}

Range DecodeSplit::heads_of(int64_t team) const {
  return Range{team * heads_per_core, heads_per_core}.clipped(users * kv_heads);
}

LogicalCore DecodeSplit::core_of(int64_t team, int64_t member) const {
  int64_t index = team * cores_per_head + member;
  if (output_cores_first) {
    const int64_t per_user = active_cores() / users;
    index = index % per_user == 0 ? index / per_user : users + index - index / per_user - 1;
  }
  return nth_core(index, grid, CoreOrder::AlongRows);
}

Range DecodeSplit::chunks_of(int64_t member) const {
  const int64_t cores = std::min(cores_per_head, chunks.count);
  if (member >= cores) return {};
  const int64_t place = cores - 1 - member;
  const int64_t each = chunks.count / cores;
  const int64_t rest = chunks.count % cores;
  return {chunks.first + place * each + std::min(place, rest), each + (place < rest ? 1 : 0)};
}

SdpaDecode with_default_config(SdpaDecode params) {
  if (params.paged && params.k_chunk == 0 && params.max_cores_per_head == 0) {
    params.k_chunk = kTileSide;
    params.max_cores_per_head = 1;
  }
  return params;
}

SdpaDecode with_config_that_runs(SdpaDecode params, const OpTensors& op, const sim::Board& board) {
  if (params.grid) return params;
  const bool has_config = params.max_cores_per_head > 0;
  params = with_default_config(params);
  const auto runs = [&] {
    return DecodeSplit(params, op, board).cores_per_head <= kMostCoresPerHead &&
           l1_buffers({op, params}, board) <= board.l1_free();
  };
  if (!has_config && runs()) return params;
  params.grid = board.grid;
  params.max_cores_per_head = kCoresPerHeadOfAConfig;
  // Only causal attention may leave a paged cache's chunks to the kernels.
  if (params.paged && !params.causal && params.k_chunk == 0)
    params.k_chunk = std::gcd(capacity_of(params, op), DecodeSplit(params, op, board).most_k_rows) * kTileSide;
  for (int64_t rows = DecodeSplit(params, op, board).most_k_rows / 2; rows > 0 && !runs(); rows /= 2)
    params.k_chunk = rows * kTileSide;
  return params;
}

}  // namespace tensim::kernels
