// How seeding appears in reports.

#include "kernels/core/description.h"
#include "kernels/reduction/manual_seed/op.h"

namespace tensim::kernels {

Description describe(const ManualSeed& /*params*/, const DeviceOp& /*op*/) {
  return {"ManualSeed",
          "",
          CheckedOn::Neither,
          {"reader_manual_seed_read_all_data", "reader_manual_seed_read_user_id", "manual_seed_receive_all_data",
           "manual_seed_single_seed_receive_user_id"}};
}

std::string approximation(const ManualSeed& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
