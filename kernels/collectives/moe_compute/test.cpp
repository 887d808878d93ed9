// Two experts, each with one chunk of tokens.

#include "kernels/collectives/moe_compute/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

// The weights are read by bank and not by page, so the count of products stands for them.
const PartialTraffic kExpertsTraffic(DeviceExperts::device_op_type(),
                                     [](const DeviceOp& op, size_t index) -> std::optional<double> {
                                       return index == 0 ? unpadded_bytes(op.inputs[0]) : 0;
                                     });

Examples examples(const MoeCompute& /*op*/) {
  const TensorSpec weights = tiles({12, 1, 2, 1, 448, 128}, DataType::Bfp4);
  return {{"FusedExperts",
           {MoeCompute{.experts = {.intermediate = 320, .writes_rows = true}},
            {rows({1, 20, 416}), rows({1, 20, 2}, DataType::UInt16), rows({1, 20, 2}), rows({1, 2}, DataType::UInt16),
             weights, weights},
            {rows({2, 20, 416})}},
           {.matmul = 2 * 3 * 13 * 10}}};
}

}  // namespace tensim::kernels::testing
