// Calls that reach each of the op's kernels.

#include "kernels/reduction/reduce/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const Reduce& /*op*/) {
  const TensorSpec x = tiles({5, 100, 200});
  const int64_t count = 5 * 4 * 7;
  return {
      {"SumWidth", {Reduce{ReduceFunction::Sum, {2}}, {x}, {tiles({5, 100})}}, {.fpu = count}},
      {"MeanHeight", {Reduce{ReduceFunction::Mean, {1}}, {x}, {tiles({5, 1, 200})}}, {.fpu = count}},
      {"SumOuter", {Reduce{ReduceFunction::Sum, {0}}, {x}, {tiles({100, 200})}}, {.fpu = count}},
      {"MinAll", {Reduce{ReduceFunction::Min, {0, 1, 2}}, {x}, {tiles({})}}, {.fpu = count}},
  };
}

}  // namespace tensim::kernels::testing
