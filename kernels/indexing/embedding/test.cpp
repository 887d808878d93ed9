// Calls that reach each of the op's kernels.

#include "kernels/indexing/embedding/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const Embedding& /*op*/) {
  return {
      {"Embedding", {Embedding{}, {tiles({2, 19}, DataType::UInt32), rows({1000, 256})}, {tiles({2, 19, 256})}}},
      {"EmbeddingFused", {Embedding{}, {tiles({2, 64}, DataType::UInt32), rows({1000, 256})}, {tiles({2, 64, 256})}}},
  };
}

}  // namespace tensim::kernels::testing
