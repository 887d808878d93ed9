// How the three launches appear in reports.

#include "kernels/core/description.h"
#include "kernels/reduction/top_k_route/op.h"

namespace tensim::kernels {

Description describe(const TopKRoute& params, const DeviceOp& /*op*/) {
  if (params.stage == TopKRouteStage::Select)
    return {"TopkLargeIndices", "", CheckedOn::Neither, {"reader", "compute", "writer"}};
  if (params.stage == TopKRouteStage::Gather) {
    return {"TopkRouteFinish",
            "",
            CheckedOn::Neither,
            {"reader_topk_route_finish_gather", "writer_topk_route_finish_tiles"}};
  }
  return {
      "TopkRoutePrep",
      "",
      CheckedOn::Neither,
      {"reader_unary_interleaved_start_id", "topk_route_prep_untilize_clamp", "writer_topk_route_prep_stick_layout"}};
}

std::string approximation(const TopKRoute& /*params*/, const DeviceOp& /*op*/, const sim::Board& /*board*/) {
  return {};
}

}  // namespace tensim::kernels
