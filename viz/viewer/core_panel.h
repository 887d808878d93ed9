// One core's processors and circular buffers over time.
#pragma once

#include "viz/viewer/session.h"

namespace tensim::viz {

class CorePanel {
 public:
  void draw(Session& session);
  void zoom(const Session& session, double factor);

 private:
  struct LaneRow {
    int risc = 0;
    StepFunction running;
    StepFunction busy;
    std::array<StepFunction, sim::kWaitingCount> waiting;
  };
  void index(const Session& session, const sim::CoreTimeline& core);
  [[nodiscard]] std::string draw_lane(const Session& session, const LaneRow& row, Box names, Box chart,
                                      double pointed_ns) const;

  std::shared_ptr<const sim::Timeline> timeline_;
  std::vector<LaneRow> lanes_;
  std::vector<StepFunction> buffers_;  // The share of each that is filled.
  TimeView view_;
};

}  // namespace tensim::viz
