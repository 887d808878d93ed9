// How attention for decode shares its users, heads and chunks of the cache between cores.
#pragma once

#include "kernels/attention/sdpa_decode/op.h"
#include "kernels/core/work_split.h"
#include "sim/board/board.h"

namespace tensim::kernels {

inline constexpr int64_t kMostCoresPerHead = 64;  // Their tree has at most six rounds.

// Rows and widths are in tiles.
struct DecodeSplit {
  DecodeSplit(const SdpaDecode& params, const OpTensors& op, const sim::Board& board);

  GridSize grid;
  int64_t head_groups = 1;  // Latent attention takes each shard of a user's query heads for a user.
  int64_t users = 1;        // Counting those.
  int64_t kv_heads = 1;
  int64_t cores_per_head = 1;
  int64_t heads_per_core = 1;
  bool output_cores_first = false;  // Each user's first core is the one that has its shard.

  int64_t q_rows = 1;
  int64_t key_width = 1;
  int64_t value_width = 1;
  int64_t capacity = 1;  // Of one user's cache.

  bool causal = false;
  bool half_tiles = false;      // Up to 16 query heads need only the upper half of each tile.
  bool dynamic_chunks = false;  // The kernels choose k_rows from the position.
  int64_t position = 0;
  int64_t window_start = 0;
  int64_t k_rows = 1;
  int64_t most_k_rows = 1;  // That the buffers have room for.
  Range chunks;

  // A team is the cores that share some heads, which are counted through the users.
  [[nodiscard]] int64_t teams() const { return ceil_div(users * kv_heads, heads_per_core); }
  [[nodiscard]] int64_t active_cores() const { return teams() * cores_per_head; }
  [[nodiscard]] Range heads_of(int64_t team) const;
  [[nodiscard]] LogicalCore core_of(int64_t team, int64_t member) const;
  // The first member has the last chunks, and so the causal mask.
  [[nodiscard]] Range chunks_of(int64_t member) const;

  [[nodiscard]] int64_t out_tiles() const { return q_rows * value_width; }
  [[nodiscard]] Bytes working_tile() const { return Bytes(tile_size(DataType::BFloat16).count / (half_tiles ? 2 : 1)); }
};

// Without a program config, the paged form has one core for a head and chunks of one tile.
SdpaDecode with_default_config(SdpaDecode params);

// For a call without a program config: one that TTNN takes and L1 holds, where its defaults are not so.
SdpaDecode with_config_that_runs(SdpaDecode params, const OpTensors& op, const sim::Board& board);

}  // namespace tensim::kernels
