// Calls that reach each of the op's kernels.

#include "kernels/core/expansion.h"
#include "kernels/eltwise/binary/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const Binary& /*op*/) {
  const TensorSpec x = tiles({3, 200, 300});
  const TensorSpec shards = by_height(tiles({1024, 64}), {4, 2});
  const TensorSpec wide = tiles(x.shape, DataType::Float32);
  const auto in_rows = [](Shape shape) { return with_layout(tiles(std::move(shape)), Layout::RowMajor); };
  const int64_t count = 3 * 7 * 10;
  const auto with = [&](BinaryFunction function, Shape shape) {
    return Call{Binary{function}, {x, tiles(std::move(shape))}, {x}};
  };
  return {
      {"Add", with(BinaryFunction::Add, x.shape), {.fpu = count}},
      {"AddRow", with(BinaryFunction::Add, {300}), {.fpu = count}},
      {"DivideColumn", with(BinaryFunction::Divide, {3, 200, 1}), {.sfpu = count}},
      {"MultiplyElement", with(BinaryFunction::Multiply, {3, 1, 1}), {.sfpu = count}},
      {"AddOuter", {Binary{}, {tiles({3, 1, 300}), tiles({200, 1})}, {x}}, {.fpu = count}},
      {"AddScalar", same_shape(Binary{.scalar = 1, .on_a = {{UnaryFunction::Exp}}}, x), {.fpu = count, .sfpu = count}},
      {"AddWideRow", {Binary{}, {wide, tiles({300}, DataType::Float32)}, {wide}}, {.sfpu = count}},
      {"AddMixedColumn", {Binary{}, {wide, tiles({3, 200, 1})}, {wide}}, {.fpu = count}},
      {"AddRowMajor", {Binary{}, {in_rows(x.shape), in_rows({300})}, {in_rows(x.shape)}}, {.fpu = 3 * 66}},
      {"AddLongRows", {Binary{}, {in_rows({9, 2100}), in_rows({9, 1})}, {in_rows({9, 2100})}}, {.fpu = 9 * 3}},
      {"AddSharded", {Binary{}, {shards, shards}, {shards}}, {.fpu = 64}},
      {"AddLegacyMixed", {Binary{.legacy = true}, {shards, tiles(shards.shape)}, {shards}}, {.fpu = 64}},
      {"AddLegacyRow", {Binary{.legacy = true}, {x, tiles({300})}, {x}}, {.fpu = count}},
      {"AddLegacyColumn", {Binary{.legacy = true}, {x, tiles({3, 200, 1})}, {x}}, {.fpu = count}},
  };
}

}  // namespace tensim::kernels::testing
