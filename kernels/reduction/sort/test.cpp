// Launches that reach each of the op's kernels.

#include "kernels/reduction/sort/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const Sort& /*op*/) {
  const auto sort = [](const TensorSpec& x, DataType indices) {
    return DeviceOp(Sort{true}, {x}, {x, {x.shape, indices, x.layout}});
  };
  return {
      {"SortOnOneCore", sort(tiles({64, 256}), DataType::UInt16), {.sfpu = 16}},
      {"SortRowMajor", sort(rows({32, 64}), DataType::UInt16), {.sfpu = 2}},
      {"SortBetweenCores", sort(tiles({64, 4096}), DataType::UInt16), {.sfpu = 256}},
      {"SortThroughMemory", sort(tiles({32, 4096}, DataType::UInt16), DataType::UInt32), {.sfpu = 128}},
  };
}

}  // namespace tensim::kernels::testing
