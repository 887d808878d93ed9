#include "sim/statistics/recorders.h"

#include <algorithm>

namespace tensim::sim {

void LaneRecorder::wait(Cycles start, Cycles end, Waiting cause, const std::string* name) const {
  if (end <= start) return;
  lane->waiting.at(static_cast<size_t>(cause)).add(start, end, steps);
  if (!detailed) return;
  int index = -1;
  if (name != nullptr) {
    index = static_cast<int>(std::ranges::find(lane->names, *name) - lane->names.begin());
    if (index == std::ssize(lane->names)) lane->names.push_back(*name);
  }
  lane->waits.push_back({start, end, cause, index});
}

void TrafficRecorder::link(int link, Cycles start, Cycles end) const {
  timeline->links[link].add(start, end, timeline->steps);
  if (link_uses != nullptr) link_uses->push_back({link, start, end});
}

void changes_to_levels(std::vector<BufferLevel>& changes) {
  std::ranges::sort(changes, {},
                    [](const BufferLevel& change) { return std::pair(change.time.count, -change.filled); });
  for (size_t index = 1; index < changes.size(); ++index) changes[index].filled += changes[index - 1].filled;
}

}  // namespace tensim::sim
