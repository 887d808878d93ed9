// Calls on a line and on a ring.

#include "kernels/normalization/rms_all_gather/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const RmsAllGather& /*op*/) {
  const auto fused = [](const ChipGroup& group, GridSize cores) {
    const TensorSpec x = by_width(tiles({1, 1, 32, 1024}), cores);
    return Call{RmsAllGather{group}, {x, x, rows({32, 32})}, {x}};
  };
  return {
      {"FusedRmsNormOnALine", fused({{1, 4}}, {4, 2}), {.fpu = 5 * 32}},
      {"FusedRmsNormOnARing", fused({{8, 1}, 0, 1, true}, {1, 1}), {.fpu = 5 * 32}},
  };
}

}  // namespace tensim::kernels::testing
