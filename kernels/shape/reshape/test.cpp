// Calls that reach each of the op's kernels.

#include "kernels/shape/reshape/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const Reshape& /*op*/) {
  const TensorSpec x = tiles({2, 5, 70, 100});
  return {
      {"Reshape", {Reshape{}, {x}, {tiles({35, 20, 100})}}},
      {"ReshapeWidth", {Reshape{}, {tiles({19, 1280})}, {tiles({19, 20, 64})}}},
      {"ReshapeRows", {Reshape{}, {rows({700, 6})}, {rows({100, 42})}}},
      {"ReshapeAlignedRows", {Reshape{}, {rows({90, 64})}, {rows({60, 96})}}},
  };
}

}  // namespace tensim::kernels::testing
