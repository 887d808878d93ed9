// Calls whose experts are all on one line, so the audit finds each row of the output written.

#include "kernels/collectives/all_to_all_combine/op.h"
#include "tests/kernels/example.h"

namespace tensim::kernels::testing {

// A chip reads as many rows as it gets back. Packed rows are in the senders' L1 already.
const PartialTraffic kCombineTraffic(AllToAllCombine::device_op_type(),
                                     [](const DeviceOp& op, size_t index) -> std::optional<double> {
                                       if (op.as<AllToAllCombine>()->rows == ExpertRows::Packed) return 0;
                                       if (index > 0) return std::nullopt;
                                       return unpadded_bytes(op.outputs[0]);
                                     });

Examples examples(const AllToAllCombine& /*op*/) {
  const ChipGroup line{{1, 4}, 1, 2};
  const ChipGroup ring{{4, 1}, 0, 1, true};
  const TensorSpec indices = rows({1, 12, 1, 2}, DataType::UInt16);
  const TensorSpec mapping = rows({1, 1, 8, 4}, DataType::UInt16);
  const TensorSpec output = rows({2, 3, 1, 3000});
  const auto combine = [&](const ChipGroup& group, ExpertRows kind) {
    return Call{AllToAllCombine{group, even_routing(group, 2), kind},
                {rows({kind == ExpertRows::OneSum ? 1 : 2, 12, 1, 3000}), indices, mapping},
                {output}};
  };
  return {
      {"CombineOnALine", combine(line, ExpertRows::EveryToken)},
      {"CombineSumsOnARing", combine(ring, ExpertRows::OneSum)},
      {"CombinePackedRows", combine(ring, ExpertRows::Packed)},
  };
}

}  // namespace tensim::kernels::testing
