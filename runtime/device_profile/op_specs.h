// The DeviceOp of each row of a device profile.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/device_profile/ops_csv.h"
#include "sim/board/board.h"

namespace tensim::runtime {

struct RowSpec {
  std::optional<kernels::DeviceOp> op;  // Unset for a signpost, a host op or a row that is not modelled.
  std::string remark;                   // Why the row is not modelled, or in what way its op is an approximation.
};

// One for each record. It takes them all, because a row's shard specs and a halo's split are found in other rows.
std::vector<RowSpec> to_op_specs(std::span<const OpRecord> records, const sim::Board& board,
                                 std::optional<int64_t> decode_position = {});

}  // namespace tensim::runtime
