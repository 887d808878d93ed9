// Calls that reach each of the op's kernels.

#include "kernels/attention/create_heads/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const CreateHeads& /*op*/) {
  const TensorSpec q = tiles({2, 8, 256, 64});
  const TensorSpec kv = tiles({2, 2, 256, 64});
  const TensorSpec users = by_height(tiles({1, 32, 8, 64}), {8, 4});
  const TensorSpec local = by_height(q, {4, 2});
  return {
      {"CreateHeads", {CreateHeads{.transpose_k = true}, {tiles({2, 1, 256, 768})}, {q, tiles({2, 2, 64, 256}), kv}}},
      {"CreateHeadsOnManyCores", {CreateHeads{}, {tiles({2, 1, 256, 768})}, {q, kv, kv}}},
      {"CreateHeadsAlone", {CreateHeads{}, {tiles({2, 1, 256, 512})}, {q}}},
      {"CreateHeadsApart", {CreateHeads{}, {tiles({2, 1, 256, 512}), tiles({2, 1, 256, 256})}, {q, kv, kv}}},
      {"CreateHeadsPulled",
       {CreateHeads{},
        {by_width(tiles({1, 1, 32, 768}), {2, 1})},
        {by_height(tiles({1, 8, 32, 64}), {8, 1}), by_height(tiles({1, 2, 32, 64}), {2, 1}),
         by_height(tiles({1, 2, 32, 64}), {2, 1})}}},
      {"CreateHeadsDecodeFromShards",
       {DeviceOp(CreateHeads{.decode = true, .keys_apart = true}, {by_width(tiles({1, 1, 32, 1536}), {8, 1})},
                 {users, users, users})}},
      {"CreateNarrowHeads",
       {CreateHeads{}, {tiles({2, 50, 96})}, {tiles({2, 2, 50, 16}), tiles({2, 2, 50, 16}), tiles({2, 2, 50, 16})}}},
      {"CreateHeadsDecode", {CreateHeads{true}, {tiles({1, 1, 32, 1536})}, {users, users, users}}},
      {"CreateHeadsSharded",
       {CreateHeads{.transpose_k = true},
        {by_block(tiles({2, 1, 256, 1536}), {4, 2})},
        {local, by_height(tiles({2, 8, 64, 256}), {4, 2}), local}},
       {.packed = 256}},
  };
}

}  // namespace tensim::kernels::testing
