// The floor plan with its controls, its legend and the DRAM banks.
#pragma once

#include "viz/viewer/floor_plan.h"

namespace tensim::viz {

class GridPanel {
 public:
  void draw(Session& session);

  NocFilter nocs = NocFilter::Both;

 private:
  void draw_side(Session& session, const ShownTensor& tensor);
  void choose_tensor(const kernels::DeviceOp& op);

  std::shared_ptr<const sim::Timeline> timeline_;
  std::optional<int> step_;
  std::optional<ChipState> state_;
  size_t tensor_ = 0;  // The outputs, and then the inputs.
};

}  // namespace tensim::viz
