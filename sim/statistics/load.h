// How busy something is, in equal steps of time.
#pragma once

#include <vector>

#include "base/units.h"

namespace tensim::sim {

struct Steps {
  Cycles length;
  int count = 0;

  [[nodiscard]] Cycles end() const { return length * count; }
};

struct Load {
  std::vector<float> shares;  // Of each step. Empty if it was never busy.

  // What falls after the last step is dropped.
  void add(Cycles start, Cycles end, Steps steps);

  [[nodiscard]] double at(int step) const { return shares.empty() ? 0 : shares[step]; }
  [[nodiscard]] double mean() const;
};

}  // namespace tensim::sim
