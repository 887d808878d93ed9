// Calls that reach each of the op's kernels.

#include "kernels/memory/to_memory/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const ToMemory& /*op*/) {
  const TensorSpec flat = tiles({512, 256});
  const auto copy = [](TensorSpec from, TensorSpec to) { return Call{ToMemory{}, {std::move(from)}, {std::move(to)}}; };
  return {
      {"ToShards", copy(flat, by_block(flat, {4, 2}))},
      {"RowsToShards", copy(rows(flat.shape), by_block(rows(flat.shape), {4, 2}))},
      {"FromShards", copy(by_width(flat, {4, 2}), tiles(flat.shape, DataType::Bfp8))},
      {"RowsFromShards", copy(by_width(rows(flat.shape), {4, 2}), rows(flat.shape))},
      {"Reshard", copy(by_block(flat, {4, 2}), by_height(flat, {4, 4}))},
      {"Clone", {ToMemory{.clones = true}, {flat}, {tiles(flat.shape, DataType::Bfp8)}}, {.packed = 128}},
      {"CloneShards", same_shape(ToMemory{.clones = true}, by_block(flat, {4, 2}))},
      {"Copy", copy(flat, {flat.shape, flat.dtype, Layout::Tile, {BufferType::L1}})},
  };
}

}  // namespace tensim::kernels::testing
