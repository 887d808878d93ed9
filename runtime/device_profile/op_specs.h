// The DeviceOp of each row of a device profile.
#pragma once

#include <optional>
#include <string>

#include "runtime/device_profile/ops_csv.h"
#include "sim/board/board.h"

namespace tensim::runtime {

struct RowSpec {
  std::optional<kernels::DeviceOp> op;  // Unset for a signpost, a host op or a row that is not modelled.
  std::string remark;                   // Why the row is not modelled, or in what way its op is an approximation.
  std::string kernel_sources;

  bool operator==(const RowSpec&) const = default;
};
BOOST_DESCRIBE_STRUCT(RowSpec, (), (op, remark, kernel_sources))
using RowSpecs = SharedList<RowSpec>;

// One for each record. It takes them all, because a row's shard specs and a halo's split are found in other rows.
RowSpecs to_op_specs(const OpRecords& records, const sim::Board& board, std::optional<int64_t> decode_position = {});

}  // namespace tensim::runtime
