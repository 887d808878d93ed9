// Calls that reach each of the op's kernels.

#include "kernels/shape/repeat/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const Repeat& /*op*/) {
  return {
      {"RepeatTiles", {Repeat{}, {tiles({2, 1, 64, 64})}, {tiles({2, 4, 64, 128})}}},
      {"RepeatRows", {Repeat{}, {tiles({2, 1, 1})}, {tiles({2, 40, 50})}}},
  };
}

}  // namespace tensim::kernels::testing
