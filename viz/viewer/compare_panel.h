// Two profiles side by side.
#pragma once

#include "analysis/diff.h"
#include "viz/viewer/session.h"
#include "viz/viewer/widgets.h"

namespace tensim::viz {

// "1.82 ms -> 1.41 ms, 23% less", or that it is too close to call.
std::string change_text(const runtime::Estimate& before, const runtime::Estimate& after);

class ComparePanel {
 public:
  void draw(Session& session);

 private:
  void draw_side(Session& session, size_t side);
  void draw_group(const analysis::DiffGroup& group) const;

  std::vector<std::shared_ptr<const Run>> runs_;
  analysis::Diff diff_;
  std::array<Bytes, 2> l1_peaks_;
  std::string change_;
  double most_ns_ = 0;
  TimeView view_;
  ListView list_;
};

}  // namespace tensim::viz
