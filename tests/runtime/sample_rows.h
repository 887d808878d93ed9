// Reads sample rows as ops.
#pragma once

#include "generated/all_ops.h"
#include "kernels/core/ops.h"
#include "runtime/device_profile/op_specs.h"
#include "runtime/simulate/op_batch.h"
#include "support.h"

namespace tensim::runtime::test {

inline const sim::Board& n150() {
  static const sim::Board kBoard = sim::load_board("n150");
  return kBoard;
}

inline RowSpecs read_rows(const std::vector<SampleRow>& rows) {
  return to_op_specs(read_ops_csv(ScratchFolder().write("ops.csv", sample_csv(rows))).records, n150());
}

// The last row's op, which the kernels must accept.
inline kernels::DeviceOp last_op(const std::vector<SampleRow>& rows) {
  const RowSpec spec = read_rows(rows).back();
  if (!spec.op) throw Error("{}", spec.remark);
  OpBatch batch;
  batch.add(*spec.op);
  EXPECT_EQ(batch.simulate(n150(), {.check_l1 = false}, {}).front().failure, "") << rows.back().code;
  return *spec.op;
}

template <typename Params>
Params params_of(const SampleRow& row) {
  return *last_op({row}).as<Params>();
}

inline std::string sharded_output(int last_x, int last_y, int height, int width) {
  return fmt::format(
      "'output_mem_config': 'MemoryConfig(shard_spec=ShardSpec(grid={{[(x=0;y=0) - (x={};y={})]}};shape={{{}; "
      "{}}};orientation=ShardOrientation::ROW_MAJOR))'",
      last_x, last_y, height, width);
}

inline SampleTensor row_major(std::string sizes, std::string memory = "DRAM_INTERLEAVED",
                              std::string dtype = "BFLOAT16") {
  return {std::move(sizes), std::move(memory), std::move(dtype), "ROW_MAJOR"};
}

}  // namespace tensim::runtime::test
