// Calls that reach each of the op's kernels.

#include "kernels/attention/sdpa_decode/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

// A window leaves the keys before it unread, and latent attention has its values in the keys.
const PartialTraffic kSdpaDecodeTraffic(SdpaDecode::device_op_type(),
                                        [](const DeviceOp& op, size_t index) -> std::optional<double> {
                                          const SdpaDecode& params = *op.as<SdpaDecode>();
                                          if (index == 2 && params.latent) return 0;
                                          if (!params.sliding_window || (index != 1 && index != 2)) return std::nullopt;
                                          return unpadded_bytes(op.inputs[index]) *
                                                 static_cast<double>(*params.sliding_window) /
                                                 static_cast<double>(op.inputs[index].dim(-2));
                                        });

Examples examples(const SdpaDecode& /*op*/) {
  const TensorSpec kv = tiles({2, 2, 256, 64});
  const TensorSpec one_step = tiles({1, 2, 8, 64});
  const TensorSpec positions = rows({2}, DataType::Int32);
  const TensorSpec blocks = tiles({48, 2, 32, 64});
  Call paged(SdpaDecode{.paged = true, .max_cores_per_head = 2, .causal = true}, {}, {one_step});
  paged.set_inputs({by_height(one_step, {2, 1}), blocks, blocks, std::nullopt, positions,
                    rows({2, 24}, DataType::Int32), tiles({8, 32})});
  const TensorSpec row_major = by_height(rows({1, 2, 8, 64}), {2, 1});
  const TensorSpec one_head = tiles({2, 1, 256, 64});
  return {
      {"SdpaDecode", {SdpaDecode{.k_chunk = 64}, {one_step, kv, kv}, {one_step}}, {.matmul = 4 * 8 * 4}},
      {"SdpaDecodeMasked", {SdpaDecode{.k_chunk = 32}, {one_step, kv, kv, tiles({2, 1, 8, 256})}, {one_step}}},
      {"SdpaDecodePaged", {paged}, {.matmul = 4 * 24 * 4}},
      {"SdpaDecodeWindow",
       {SdpaDecode{.position = 255, .k_chunk = 64, .causal = true, .sliding_window = 100},
        {one_step, kv, kv},
        {one_step}}},
      {"SdpaDecodeRowMajor", {SdpaDecode{.causal = true}, {row_major, one_head, one_head}, {row_major}}},
      {"SdpaDecodeLatent",
       {SdpaDecode{.k_chunk = 64, .latent = true},
        {by_height(tiles({1, 2, 64, 64}), {4, 1}), one_head, tiles({2, 1, 256, 32})},
        {tiles({1, 2, 64, 32})}}},
  };
}

}  // namespace tensim::kernels::testing
