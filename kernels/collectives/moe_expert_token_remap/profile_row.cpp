// Rows of remaps.

#include "kernels/collectives/moe_expert_token_remap/op.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

void read_token_remap(Row& row) {
  row.keep_inputs(3);
  row.op.params = DeviceTokenRemap{{.lines = static_cast<int>(row.input(1).dim(-1)), .choices = row.input(2).dim(-1)}};
}

}  // namespace

std::vector<RowReader> row_readers(const DeviceTokenRemap& /*op*/) {
  return {{{"MoeExpertTokenRemap"}, read_token_remap}};
}

}  // namespace tensim::runtime
