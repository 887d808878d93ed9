// A launch that moves shards.

#include "kernels/memory/move/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const Move& /*op*/) {
  const TensorSpec shards = by_height(tiles({512, 256}), {4, 2});
  return {{"MoveShards", DeviceOp{Move{}, {shards}, {shards}}}};
}

}  // namespace tensim::kernels::testing
