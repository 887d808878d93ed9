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
      {"SumInSlices", {Reduce{ReduceFunction::Sum, {0}}, {tiles({4000, 40})}, {tiles({1, 40})}}, {.fpu = 250}},
      {"SumOfRows", {Reduce{ReduceFunction::Sum, {1}}, {rows({200, 300})}, {rows({200, 1})}}, {.fpu = 70}},
      {"MeanDownRows", {Reduce{ReduceFunction::Mean, {0}}, {rows({600, 40})}, {rows({1, 40})}}, {.fpu = 38}},
      {"SumOfShards",
       {Reduce{ReduceFunction::Sum, {1}}, {by_height(tiles({256, 64}), {4, 1})}, {by_height(tiles({256, 1}), {4, 1})}},
       {.fpu = 16}},
      {"MaxDownShards",
       {Reduce{ReduceFunction::Max, {0}}, {by_width(tiles({64, 256}), {4, 1})}, {by_width(tiles({1, 256}), {4, 1})}},
       {.fpu = 16}},
      {"MinOfBlocks",
       {Reduce{ReduceFunction::Min, {0}}, {tiles({64, 256}, DataType::Bfp8)}, {tiles({1, 256}, DataType::Bfp8)}},
       {.fpu = 16, .sfpu = 16}},
      {"Product", {Reduce{ReduceFunction::Product, {2}}, {x}, {tiles({5, 100})}}, {.fpu = count}},
      {"MinAll", {Reduce{ReduceFunction::Min, {0, 1, 2}}, {x}, {tiles({})}}, {.sfpu = count}},
  };
}

}  // namespace tensim::kernels::testing
