// A launch that reaches the op's kernels, with a last band that only some cores have keys in.

#include "kernels/attention/indexer_score/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const IndexerScore& /*op*/) {
  return {{"IndexerScore",
           DeviceOp(IndexerScore{}, {tiles({1, 4, 128, 64}), tiles({1, 1, 800, 64}), tiles({1, 1, 128, 4})},
                    {rows({1, 1, 128, 800})}),
           {.matmul = 4 * 4 * 25 * 2, .fpu = 4 * 4 * 25}}};
}

}  // namespace tensim::kernels::testing
