// Calls that reach each of the op's kernels.

#include "kernels/normalization/group_norm/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const GroupNorm& /*op*/) {
  const TensorSpec image = tiles({2, 1, 1024, 128});
  return {
      {"GroupNorm", same_shape(GroupNorm{4}, image), {.fpu = 5 * 256}},
      {"GroupNormWelford", same_shape(GroupNorm{.groups = 8, .welford = true}, image), {.fpu = 5 * 256}},
      {"GroupNormRepacked", same_shape(GroupNorm{8}, by_block(rows({1, 1, 256, 160}), {2, 2})), {.fpu = 5 * 40}},
      {"GroupNormSharded", same_shape(GroupNorm{8}, by_height(rows(image.shape), {4, 2})), {.fpu = 5 * 256}},
  };
}

}  // namespace tensim::kernels::testing
