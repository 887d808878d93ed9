// Splits a projection into heads.
#pragma once

#include "kernels/core/op.h"

namespace tensim::kernels {

// The input is [B, S, (H + 2 KV heads) * D], or the queries alone with the keys and values apart.
// The outputs are the query, key and value, each [B, heads, S, D].
// For decode the input is [1, 1, B, ...] and the outputs are [1, B, heads, D], one user to a core.
// A call may take only some of the users, from the one that a tensor names.
struct CreateHeads {
  TENSIM_OP_WITH_OPERANDS(Input, KeysAndValues, FirstUser);
  static constexpr Traits kTraits{.role = Role::Both,
                                  .integers = Integers::None,
                                  .placement = Placement::Interleaved,
                                  .least_time = LeastTime::AllBytes,
                                  .keeps_block_format = true};

  bool decode = false;
  bool transpose_k = false;
  bool by_heads = false;    // A head's tiles move together. Earlier releases move one tile at a time.
  bool keys_apart = false;  // In decode from shards, the keys have cores of their own.
  bool by_rows = false;     // A call of one of the forms for a single model, which still move one tile at a time.
  bool operator==(const CreateHeads&) const = default;
};
BOOST_DESCRIBE_STRUCT(CreateHeads, (), (decode, transpose_k, by_heads, keys_apart, by_rows))

std::vector<Shape> head_shapes(const std::vector<ShapeRef>& inputs, int64_t heads, int64_t kv_heads, bool transpose_k);

}  // namespace tensim::kernels
