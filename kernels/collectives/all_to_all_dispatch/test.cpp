// Calls of both kinds. Every token chooses an expert on every chip, so the audit finds each row written.

#include "kernels/collectives/all_to_all_dispatch/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

// With scores, a chip reads one row of the mapping, and the audit hears only of a multicast's last chip.
const PartialTraffic kDispatchTraffic(
    AllToAllDispatch::device_op_type(),
    [](const DeviceOp& op, size_t index) -> std::optional<double> {
      if (!op.has(AllToAllDispatch::Scores) || index != 2) return std::nullopt;
      return static_cast<double>(op.inputs[2].page_size().count);
    },
    [](const DeviceOp& op, size_t index) -> std::optional<double> {
      if (!op.has(AllToAllDispatch::Scores) || index != 0) return std::nullopt;
      return unpadded_bytes(op.inputs[0]);
    });

Examples examples(const AllToAllDispatch& /*op*/) {
  const ChipGroup line{{1, 4}, 1, 2};
  const ChipGroup ring{{4, 1}, 0, 1, true};
  const TensorSpec tokens = rows({5, 1, 1, 3000});
  const TensorSpec indices = rows({5, 1, 1, 4}, DataType::UInt16);
  const TensorSpec mapping = rows({1, 1, 8, 4}, DataType::UInt16);
  const std::vector outputs = {rows({1, 20, 1, 3000}), rows({1, 20, 1, 4}, DataType::UInt16)};
  return {
      {"DispatchOnALine", {AllToAllDispatch{line, even_routing(line, 4)}, {tokens, indices, mapping}, outputs}},
      {"DispatchOnARing", {AllToAllDispatch{ring, even_routing(ring, 4)}, {tokens, indices, mapping}, outputs}},
      {"DispatchWithScores",
       {AllToAllDispatch{ring, even_routing(ring, 4)},
        {tokens, indices, rows({4, 8}, DataType::UInt16), rows({5, 1, 1, 4})},
        {outputs[0], by_height(outputs[1], {1, 1}), by_height(rows({1, 20, 4}), {1, 1})}}},
  };
}

}  // namespace tensim::kernels::testing
