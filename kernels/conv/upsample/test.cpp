// Calls that reach each of the op's kernels.

#include "kernels/conv/upsample/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const Upsample& /*op*/) {
  return {
      {"Upsample", Call{Upsample{2, 3}, {rows({1, 20, 20, 64})}, {rows({1, 40, 60, 64})}}},
      {"UpsampleTiles", Call{Upsample{2, 2}, {tiles({1, 20, 32, 64})}, {rows({1, 40, 64, 64})}}},
      {"UpsampleBilinear", Call{Upsample{2, 2, true}, {rows({1, 20, 20, 64})}, {rows({1, 40, 40, 64})}}},
      {"UpsampleBilinearFromDram", DeviceOp{Upsample{2, 2, true}, {rows({1, 20, 20, 64})}, {rows({1, 40, 40, 64})}}},
      {"UpsampleBilinearSharded", Call{Upsample{2, 2, true},
                                       {by_height(rows({1, 16, 20, 64}), {4, 2})},
                                       {by_height(rows({1, 32, 40, 64}), {4, 2})}}},
  };
}

}  // namespace tensim::kernels::testing
