// What one TTNN call computes. Timing needs only its OpSpec, so what else decides its values is kept apart, and calls
// that differ only in that still simulate once.
#pragma once

#include "kernels/op_spec.h"
#include "kernels/values/host_array.h"

namespace tensim::kernels {

// A number is the place of an operand. Those here come after the OpSpec's inputs, or among them.
struct CallDetails {
  std::optional<ReduceFunction> combine;  // Scatter. Unset: it overwrites.
  bool logical_shift = false;
  bool keeps_bits = false;  // Of a typecast.
  Shape spacing = {1, 1};   // A transposed convolution's stride.
  Shape overhang = {0, 0};  // What ceil_mode adds to an average pool's padding. It never counts.
  int64_t first_user = 0;   // Of a cache.
  bool causal = false;
  std::optional<int64_t> sliding_window;
  std::optional<size_t> weight;
  std::optional<size_t> bias;
  std::optional<size_t> mask;
  std::optional<size_t> positions;
  std::optional<size_t> page_table;
  std::optional<size_t> sink;
  std::optional<size_t> users;
  bool operator==(const CallDetails&) const = default;
};
BOOST_DESCRIBE_STRUCT(CallDetails, (),
                      (combine, logical_shift, keeps_bits, spacing, overhang, first_user, causal, sliding_window,
                       weight, bias, mask, positions, page_table, sink, users))

struct DeviceWork {
  OpSpec call;
  CallDetails details;
  // Whether the graph declares the result with 64 bits, where the graph as a whole would not tell.
  std::optional<bool> has_64_bits;
};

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
