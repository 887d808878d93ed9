// Calls that reach each of the op's kernels.

#include "kernels/indexing/fill_cache/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const FillCache& /*op*/) {
  const TensorSpec cache = tiles({32, 4, 128, 64});
  return {
      {"FillCache", {FillCache{}, {cache, tiles({1, 4, 40, 64})}, {cache}}},
  };
}

}  // namespace tensim::kernels::testing
