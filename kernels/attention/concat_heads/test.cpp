// Calls that reach each of the op's kernels.

#include "kernels/attention/concat_heads/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const ConcatHeads& /*op*/) {
  const TensorSpec q = tiles({2, 8, 256, 64});
  const TensorSpec users = by_height(tiles({1, 32, 8, 64}), {8, 4});
  const TensorSpec local = by_height(q, {4, 2});
  return {
      {"ConcatHeadsSharded", {ConcatHeads{}, {local}, {by_block(tiles({2, 1, 256, 512}), {4, 2})}}},
      {"ConcatHeads", {ConcatHeads{}, {q}, {tiles({2, 1, 256, 512})}}},
      {"ConcatHeadsDecode", {ConcatHeads{true}, {users}, {by_width(tiles({1, 1, 32, 512}), {8, 1})}}},
  };
}

}  // namespace tensim::kernels::testing
