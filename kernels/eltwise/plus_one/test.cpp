// Positions in DRAM, and in shards.

#include "kernels/core/expansion.h"
#include "kernels/eltwise/plus_one/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const PlusOne& /*op*/) {
  const TensorSpec positions = with_layout(tiles({64, 32}, DataType::Int32), Layout::RowMajor);
  return {{"PlusOne", same_shape(PlusOne{}, positions)},
          {"PlusOneSharded", same_shape(PlusOne{}, by_height(positions, {2, 1}))}};
}

}  // namespace tensim::kernels::testing
