// What one TTNN call computes, on the device or on the host.
#pragma once

#include <variant>

#include "kernels/core/op.h"
#include "kernels/values/host_array.h"

namespace tensim::kernels {

struct DeviceWork {
  Call call;
  // Whether the graph declares the result with 64 bits, where the graph as a whole would not tell.
  std::optional<bool> has_64_bits;
};

// The rest is made on the host.
// The rest is made on the host.

struct Constant {
  HostArray array;  // One element may stand for all. Without bytes, the file left the data out.
};

// start, start + step and so on, in row-major order.
struct Sequence {
  double start = 0;
  double step = 0;
};

// From PyTorch's order to what a convolution reads. A second input scales each output channel.
struct PrepareConvWeights {
  int64_t groups = 1;
  bool transposed = false;
  bool mirrored = false;
};

struct Computation {
  std::variant<DeviceWork, Constant, Sequence, PrepareConvWeights> work;
  std::vector<TensorSpec> outputs;
};

struct Arithmetic {
  bool exact = false;            // Float32 throughout, as on a CPU, in place of the device's formats and fidelity.
  bool refuse_overflow = false;  // For a graph whose integers had 64 bits. Otherwise int32 wraps.
  bool has_64_bits = false;      // Known of this result. An unsigned one and a cast of integers then refuse too.
};

// Throws an Error for an index out of range, a division of integers by zero or a refused overflow.
std::vector<Values> evaluate(const Computation& computation, std::span<const Values> inputs, Arithmetic arithmetic);

// Differs between computations that do.
uint64_t fingerprint(const Computation& computation);

}  // namespace tensim::kernels
