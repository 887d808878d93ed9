// Attention for one new position of each user.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

// The default of a program config's max_cores_per_head_batch.
inline constexpr int64_t kCoresPerHeadOfAConfig = 16;

// The query is [1, B, H, D], and the key and value [B, KV heads, S, D].
// If paged, those are [blocks, KV heads, block size, D]. Without a page table the B users share the blocks evenly.
struct SdpaDecode {
  TENSIM_OP_WITH_OPERANDS(Query, Key, Value, Mask, Positions, PageTable, Sink);
  static constexpr Traits kTraits{.role = Role::Both,
                                  .integers = Integers::None,
                                  .placement = Placement::Fixed,
                                  .fidelity = UsualFidelity::HiFi2,
                                  .first_in_dram = static_cast<int>(Query)};

  std::optional<int64_t> position;  // Unset: the cache is full, which is the slowest case.
  std::optional<double> scale;
  bool paged = false;
  int64_t k_chunk = 0;             // In rows. 0: as TTNN chooses.
  int64_t max_cores_per_head = 0;  // 0: no limit.
  std::optional<GridSize> grid;
  bool approximate_exp = true;
  bool causal = false;
  std::optional<int64_t> sliding_window;
  bool latent = false;  // The values are the first columns of the keys, and are not read again.
  static constexpr std::tuple kValuesOnly{&SdpaDecode::scale};

  bool operator==(const SdpaDecode&) const = default;
};
BOOST_DESCRIBE_STRUCT(SdpaDecode, (),
                      (position, scale, paged, k_chunk, max_cores_per_head, grid, approximate_exp, causal,
                       sliding_window, latent))

}  // namespace tensim::kernels
