// How grid sample appears in reports.

#include "kernels/conv/grid_sample/op.h"
#include "kernels/core/description.h"

namespace tensim::kernels {

Description describe(const GridSample& params, const DeviceOp& /*op*/) {
  return {"GridSample", "", params.precomputed_grid ? CheckedOn::Blackhole : CheckedOn::Neither};
}

std::string approximation(const GridSample& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
