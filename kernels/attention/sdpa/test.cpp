// Calls that reach each of the op's kernels.

#include "kernels/attention/sdpa/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

Examples examples(const Sdpa& /*op*/) {
  const TensorSpec q = tiles({2, 8, 256, 64});
  const TensorSpec kv = tiles({2, 2, 256, 64});
  const auto with_sink = [&](ComputeConfig compute) {
    Example::Op example(Sdpa{.causal = true, .sliding_window = 64}, {}, {q}, compute);
    std::get<Call>(example).set_inputs({q, kv, kv, std::nullopt, std::nullopt, std::nullopt, tiles({1, 8, 1, 1})});
    return example;
  };
  return {
      {"Sdpa",
       {Sdpa{.q_chunk = 64, .k_chunk = 128}, {q, kv, kv, tiles({2, 1, 256, 256})}, {q}},
       {.matmul = 16 * 64 * 4, .sfpu = 16 * 64}},
      {"SdpaCausal", {Sdpa{.causal = true}, {q, kv, kv}, {q}}, {.matmul = 16 * 36 * 4, .sfpu = 16 * 36}},
      {"SdpaMulticast", {Sdpa{.grid = GridSize{8, 4}}, {q, kv, kv}, {q}}, {.matmul = 16 * 64 * 4, .sfpu = 16 * 64}},
      {"SdpaPadded", {Sdpa{.q_chunk = 96, .k_chunk = 160}, {q, kv, kv}, {q}}, {.matmul = 16 * 64 * 4}},
      {"SdpaWindowAndSink", with_sink({}), {.matmul = 16 * 21 * 4, .sfpu = 16 * 21}},
      {"SdpaWideDst", with_sink({.fp32_dest_acc = true}), {.matmul = 16 * 36 * 4, .sfpu = 16 * 36}},
  };
}

}  // namespace tensim::kernels::testing
