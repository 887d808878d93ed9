// Scaled dot-product attention, for prefill.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

// The query is [B, H, S, D], and the key and value [B, KV heads, S', D]. Chunks are in rows.
// A launch that is causal and has more keys than queries is a later part of a chunked prefill.
// In a call of that, the key and value are [blocks, KV heads, block size, D], and Positions has the first query's.
// A joint call has a second sequence behind the first, and a second output. Values may be wider than the output.
struct Sdpa {
  TENSIM_OP_WITH_OPERANDS(Query, Key, Value, Mask, Positions, PageTable, Sink, JointQuery, JointKey, JointValue);
  static constexpr Traits kTraits{.role = Role::Both,
                                  .integers = Integers::None,
                                  .placement = Placement::Own,
                                  .fidelity = UsualFidelity::HiFi2,
                                  .least_time = LeastTime::Own,
                                  .first_in_dram = static_cast<int>(Mask),
                                  .has_program_config = true,
                                  .keeps_block_format = true};

  bool causal = false;
  std::optional<double> scale;
  int64_t q_chunk = kTileSide;
  int64_t k_chunk = kTileSide;
  std::optional<GridSize> grid;
  bool approximate_exp = true;
  std::optional<int64_t> sliding_window;
  std::optional<int64_t> chunk_start;  // Of a call with a page table, if the host knows it.
  bool latent = false;                 // A call of flash_mla_prefill, whose host code leaves the mask as it is.
  static constexpr std::tuple kValuesOnly{&Sdpa::scale};

  bool operator==(const Sdpa&) const = default;
};
BOOST_DESCRIBE_STRUCT(Sdpa, (),
                      (causal, scale, q_chunk, k_chunk, grid, approximate_exp, sliding_window, chunk_start, latent))

class Values;
struct Evaluation;

// The values of queries that are the part of a longer sequence from `first_query` on.
Values attend_from(int64_t first_query, const Sdpa& params, const Evaluation& call);

}  // namespace tensim::kernels
