// Rows of group norms.

#include "kernels/normalization/group_norm/op.h"
#include "runtime/device_profile/row_parts.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

void read_group_norm(Row& row) {
  const Attribute config = row["program_config"];
  GroupNorm norm{.groups = row["num_groups"].positive(), .epsilon = read_epsilon(row)};
  if (!row.input().sharded()) {
    norm.grid = config["compute_with_storage_grid_size"].grid_size();
    norm.out_blocks = std::max<int64_t>(config["num_out_blocks"].integer(0), 0);
    norm.welford = row["use_welford"].flag();
  } else if (row["use_welford"].flag()) {
    row.approximation = "Welford's form is timed as the usual one";
  }
  row.op.params = norm;
}

}  // namespace

std::vector<RowReader> row_readers(const GroupNorm& /*op*/) { return {{{"GroupNorm"}, read_group_norm}}; }

}  // namespace tensim::runtime
