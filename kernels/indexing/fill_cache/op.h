// Writes a run of one user's positions into a KV cache, in place.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

// The cache is [B, H, S, D] and the update [1, H, s, D]. With a page table the cache is [blocks, H, block size, D].
// The output is the cache.
struct FillCache {
  TENSIM_OP_WITH_OPERANDS(Cache, Update, Positions, PageTable, Users);
  static constexpr Traits kTraits{.role = Role::Both,
                                  .integers = Integers::None,
                                  .placement = Placement::Interleaved,
                                  .first_in_dram = static_cast<int>(Positions),
                                  .in_place = true};

  int64_t first_user = 0;      // Without a tensor of users,
  int64_t first_position = 0;  // and without one of positions.
  bool paged = false;          // Of a launch. A call is paged if it has a page table.
  static constexpr std::tuple kValuesOnly{&FillCache::first_user, &FillCache::first_position};

  bool operator==(const FillCache&) const = default;
};
BOOST_DESCRIBE_STRUCT(FillCache, (), (first_user, first_position, paged))

// Throws an Error unless a cache that is not paged has room for the update.
void expect_room_to_fill(ShapeRef cache, ShapeRef update, std::optional<ShapeRef> positions, int64_t first_user);

}  // namespace tensim::kernels
