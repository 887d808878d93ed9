// How a sort appears in reports.

#include "kernels/core/description.h"
#include "kernels/reduction/sort/op.h"

namespace tensim::kernels {

Description describe(const Sort& /*params*/, const DeviceOp& /*op*/) {
  return {"Sort",
          "",
          CheckedOn::Neither,
          {"reader_single_row_single_core", "sort_single_row_single_core", "writer_single_row_single_core",
           "reader_cross_core_data_exchange", "sort_cross_core_data_exchange", "writer_cross_core_data_exchange",
           "coordinator_single_row_multi_core", "reader_single_row_multi_core", "sort_single_row_multi_core",
           "writer_single_row_multi_core"}};
}

std::string approximation(const Sort& /*params*/, const DeviceOp& op, const sim::Board& /*board*/) {
  return op.inputs[0].tiled() ? "" : "rows are moved a tile at a time, and timed without their tilize and untilize";
}

}  // namespace tensim::kernels
