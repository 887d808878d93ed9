// Calls that reach each of the op's kernels.

#include "kernels/reduction/top_k/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const TopK& /*op*/) {
  const TensorSpec x = tiles({5, 100, 200});
  const TensorSpec wide = tiles({64, 2048});
  const int64_t count = 5 * 4 * 7;
  return {
      {"TopK", {TopK{1, 40}, {x}, {tiles({5, 40, 200}), tiles({5, 40, 200}, DataType::UInt16)}}, {.sfpu = count}},
      {"TopKOnManyCores", {TopK{1, 64}, {wide}, {tiles({64, 64}), tiles({64, 64}, DataType::UInt16)}}, {.sfpu = 128}},
      {"TopKOfMany", {TopK{1, 100}, {wide}, {tiles({64, 100}), tiles({64, 100}, DataType::UInt16)}}, {.sfpu = 128}},
      {"Sort", {TopK{2, 200, true, true}, {x}, {x, tiles(x.shape, DataType::UInt16)}}, {.sfpu = count}},
  };
}

}  // namespace tensim::kernels::testing
