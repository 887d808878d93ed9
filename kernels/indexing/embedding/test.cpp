// Calls that reach each of the op's kernels.

#include "kernels/indexing/embedding/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

const PartialTraffic kEmbeddingTraffic(Embedding::device_op_type(),
                                       [](const DeviceOp& op, size_t index) -> std::optional<double> {
                                         return index == 1 ? std::optional(unpadded_bytes(op.outputs[0]))
                                                           : std::nullopt;
                                       });

Examples examples(const Embedding& /*op*/) {
  return {
      {"Embedding", {Embedding{}, {tiles({2, 19}, DataType::UInt32), rows({1000, 256})}, {tiles({2, 19, 256})}}},
      {"EmbeddingRows", {Embedding{}, {rows({2, 19}, DataType::UInt32), rows({1000, 256})}, {rows({2, 19, 256})}}},
      {"EmbeddingFused", {Embedding{}, {rows({2, 64}, DataType::UInt32), rows({1000, 256})}, {tiles({2, 64, 256})}}},
      {"EmbeddingIntoShards",
       {Embedding{}, {rows({2, 64}, DataType::UInt32), rows({1000, 256})}, {by_height(tiles({2, 64, 256}), {4, 1})}}},
  };
}

}  // namespace tensim::kernels::testing
