// Launches that reach each of the op's kernels.

#include "kernels/reduction/top_k_route/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {
namespace {

// The gather reads only the chosen scores.
const PartialTraffic kChosenScores(TopKRoute::device_op_type(),
                                   [](const DeviceOp& op, size_t index) -> std::optional<double> {
                                     if (index > 0 || !op.has(TopKRoute::Indices)) return std::nullopt;
                                     return 2.0 * static_cast<double>(op.inputs[1].volume());
                                   });

}  // namespace

Examples examples(const TopKRoute& /*op*/) {
  using enum TopKRouteStage;
  const TensorSpec scores = tiles({2, 40, 5000});
  const TensorSpec chosen = rows({2, 40, 48}, DataType::UInt32);
  return {
      {"TopkRoutePrep", DeviceOp(TopKRoute{Prepare}, {scores}, {rows(scores.shape)}), {.sfpu = 4 * 157}},
      {"TopkLargeIndices", DeviceOp(TopKRoute{Select}, {rows(scores.shape)}, {chosen}), {.sfpu = 80 * 10}},
      {"TopkRouteFinish",
       DeviceOp(TopKRoute{Gather}, {scores, chosen}, {tiles(chosen.shape), tiles(chosen.shape, DataType::UInt16)})},
  };
}

}  // namespace tensim::kernels::testing
