// The scores by which DeepSeek's sparse attention picks its keys.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

// Each is the sum over the heads of a gate times relu(query . key), or minus infinity for a key after the query.
// The query is [1, H, S, D], the key [1, 1, T, D], and the output row-major [1, 1, S, T].
// The gates are [1, 1, S, H], or in earlier releases [1, H, S, 1].
struct IndexerScore {
  TENSIM_OP_WITH_OPERANDS(Query, Key, Gates);
  static constexpr Traits kTraits{.role = Role::Both,
                                  .integers = Integers::None,
                                  .placement = Placement::Fixed,
                                  .fidelity = UsualFidelity::ByFormats};

  int64_t first_query = 0;  // Its position among the keys.
  static constexpr std::tuple kValuesOnly{&IndexerScore::first_query};

  bool operator==(const IndexerScore&) const = default;
};
BOOST_DESCRIBE_STRUCT(IndexerScore, (), (first_query))

}  // namespace tensim::kernels
