// Parameters of attention and the ops that split and join its heads.
#pragma once

#include "kernels/tensor_spec.h"

namespace tensim::kernels {

// Inputs: q [B, H, S, D], k and v [B, KV heads, S', D], and optionally a mask. Chunks are in rows.
struct Sdpa {
  bool causal = false;
  std::optional<double> scale;
  int64_t q_chunk = kTileSide;
  int64_t k_chunk = kTileSide;
  std::optional<GridSize> grid;
  bool approximate_exp = true;
  bool operator==(const Sdpa&) const = default;
};
BOOST_DESCRIBE_STRUCT(Sdpa, (), (causal, scale, q_chunk, k_chunk, grid, approximate_exp))

// Inputs: q [1, B, H, D], k and v [B, KV heads, S, D], and optionally a mask.
// If paged, k and v are [blocks, KV heads, block size, D], shared evenly between the B users.
struct SdpaDecode {
  std::optional<int64_t> position;  // Unset: the cache is full, which is the slowest case.
  std::optional<double> scale;
  bool paged = false;
  int64_t k_chunk = 0;             // In rows. 0: as TTNN chooses.
  int64_t max_cores_per_head = 0;  // 0: no limit.
  std::optional<GridSize> grid;
  bool approximate_exp = true;
  bool operator==(const SdpaDecode&) const = default;
};
BOOST_DESCRIBE_STRUCT(SdpaDecode, (), (position, scale, paged, k_chunk, max_cores_per_head, grid, approximate_exp))

// Inputs: qkv [B, 1, S, (H + 2 KV heads) * D], or q and kv apart. Outputs: q, k and v, each [B, heads, S, D].
// For decode the input is [1, 1, B, ...] and the outputs are [1, B, heads, D], one user to a core.
struct CreateHeads {
  bool decode = false;
  bool transpose_k = false;
  bool operator==(const CreateHeads&) const = default;
};
BOOST_DESCRIBE_STRUCT(CreateHeads, (), (decode, transpose_k))

// Inputs: x [B, H, S, D], giving [B, 1, S, H * D]. For decode, [1, B, H, D] gives [1, 1, B, H * D].
struct ConcatHeads {
  bool decode = false;
  bool operator==(const ConcatHeads&) const = default;
};
BOOST_DESCRIBE_STRUCT(ConcatHeads, (), (decode))

// Inputs: x, cos and sin. The Llama form rotates with a fourth input, a one-tile matrix; the other swaps halves.
struct RotaryEmbedding {
  bool operator==(const RotaryEmbedding&) const = default;
};
BOOST_DESCRIBE_STRUCT(RotaryEmbedding, (), ())

}  // namespace tensim::kernels
