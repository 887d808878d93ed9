// What writes a Timeline while the chip runs. Each part of the machine holds a pointer to one, which is usually null.
#pragma once

#include "sim/statistics/timeline.h"

namespace tensim::sim {

struct LaneRecorder {
  Lane* lane;
  Steps steps;
  bool detailed;

  void wait(Cycles start, Cycles end, Waiting cause, const std::string* name) const;
};

// One packet's time on one link.
struct LinkUse {
  int link = 0;
  Cycles start;
  Cycles end;
};

struct TrafficRecorder {
  Timeline* timeline;
  bool transfers;
  std::vector<LinkUse>* link_uses = nullptr;

  void link(int link, Cycles start, Cycles end) const;
  void bank(int bank, bool writing, Cycles start, Cycles end) const {
    (writing ? timeline->bank_writes : timeline->bank_reads)[bank].add(start, end, timeline->steps);
  }
};

// A producer and a consumer each run ahead on their own clock, so their changes come out of order.
void changes_to_levels(std::vector<BufferLevel>& changes);

}  // namespace tensim::sim
