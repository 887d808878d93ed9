// Calls that reach each of the op's kernels.

#include "kernels/indexing/gather/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const Gather& /*op*/) {
  const TensorSpec indices = tiles({6, 40}, DataType::UInt32);
  const TensorSpec few = tiles({32, 64}, DataType::UInt32);
  const TensorSpec floats = tiles({32, 64}, DataType::Float32);
  return {
      {"GatherByTiles", {Gather{1}, {tiles({32, 256}), few}, {tiles({32, 64})}}},
      {"GatherStreaming", {Gather{1}, {tiles({32, 32768}), few}, {tiles({32, 64})}}},
      {"GatherFloats", {Gather{1}, {floats, few}, {floats}}},
      {"GatherLongFloats", {Gather{1}, {tiles({32, 2048}, DataType::Float32), few}, {floats}}},
      {"GatherRows", {Gather{1}, {rows({6, 100}), rows({6, 40}, DataType::UInt32)}, {rows({6, 40})}}},
      {"GatherLongRows", {Gather{1}, {rows({2, 100}), rows({2, 2000}, DataType::UInt32)}, {rows({2, 2000})}}},
      {"Gather", {Gather{0}, {tiles({50, 40}), indices}, {tiles({6, 40})}}},
  };
}

}  // namespace tensim::kernels::testing
