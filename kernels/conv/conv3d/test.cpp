// Calls that reach each of the op's kernels.

#include "kernels/conv/conv3d/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const Conv3d& /*op*/) {
  const std::vector<WindowAxis> padded = {{2, 3, 1, 1, 1, 1}, {8, 3, 1, 1, 1, 1}, {16, 3, 1, 1, 1, 1}};
  return {{"Conv3d",
           {Conv3d{.axes = padded, .block = {1, 8, 8}, .grid = GridSize{4, 2}},
            {rows({1, 2, 8, 16, 64}), tiles({27 * 64, 64}), tiles({1, 64})},
            {rows({1, 2, 8, 16, 64})}},
           {.matmul = 8 * 54 * 2}},
          {"Conv3dPointwise",
           {Conv3d{.axes = {{2}, {3}, {5}}}, {rows({2, 2, 3, 5, 32}), tiles({32, 40})}, {rows({2, 2, 3, 5, 40})}},
           {.matmul = 60 * 2}}};
}

}  // namespace tensim::kernels::testing
