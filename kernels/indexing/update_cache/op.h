// Writes one position for each user into a KV cache, in place.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

// The cache is [B, H, S, D] and the update [1, H, B, D].
// If paged, the cache is [blocks, H, block size, D] and the update [1, B, H, D]. The output is the cache.
struct UpdateCache {
  TENSIM_OP_WITH_OPERANDS(Cache, Update, Positions, PageTable);
  static constexpr Traits kTraits{.role = Role::Both,
                                  .integers = Integers::None,
                                  .placement = Placement::Interleaved,
                                  .first_in_dram = static_cast<int>(Positions),
                                  .in_place = true};

  bool paged = false;
  int64_t first_user = 0;
  bool fused = false;    // A second cache like the first is updated at the same time, on other cores.
  bool launches = true;  // The call for that second cache only gives it its values.
  static constexpr std::tuple kValuesOnly{&UpdateCache::first_user};

  bool operator==(const UpdateCache&) const = default;
};
BOOST_DESCRIBE_STRUCT(UpdateCache, (), (paged, first_user, fused, launches))

// Throws an Error unless the update, which is not paged, is one position of users that the cache has.
void expect_one_position(ShapeRef cache, ShapeRef update, int64_t first_user);

// Where paged_update_cache takes its update: a user to a core.
MemoryConfig cache_update_shards(const TensorSpec& update, GridSize grid);

}  // namespace tensim::kernels
