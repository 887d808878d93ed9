#include "viz/viewer/core_time.h"

#include <algorithm>

namespace tensim::viz {
namespace {

using sim::Risc;
using sim::Waiting;

const std::optional<sim::Lane>& lane_of(const sim::CoreTimeline& core, Risc risc) {
  return core.lanes.at(static_cast<size_t>(risc));
}

double waiting(const std::optional<sim::Lane>& lane, Waiting cause, std::optional<int> step) {
  return lane ? share(lane->waiting.at(static_cast<size_t>(cause)), step) : 0;
}

double busy(const sim::CoreTimeline& core, Risc risc, std::optional<int> step) {
  return lane_of(core, risc) ? busy_share(*lane_of(core, risc), step) : 0;
}

double computing(const sim::CoreTimeline& core, std::optional<int> step) {
  return std::max({busy(core, Risc::Unpack, step), busy(core, Risc::Math, step), busy(core, Risc::Pack, step)});
}

// A core computes when its busiest stage does. Whatever the data movers do while compute lacks input, or has ended,
// gets the blame for that time.
CoreTime time_in(const sim::CoreTimeline& core, int step) {
  const auto running = [&](Risc risc) { return lane_of(core, risc) ? lane_of(core, risc)->running.at(step) : 0; };
  const double in_compute = std::max({running(Risc::Unpack), running(Risc::Math), running(Risc::Pack)});
  const double in_any = std::max({in_compute, running(Risc::Brisc), running(Risc::Ncrisc)});
  double issuing = 0;
  double barrier = 0;
  double semaphore = 0;
  for (const Risc risc : {Risc::Brisc, Risc::Ncrisc}) {
    issuing += busy(core, risc, step);
    barrier += waiting(lane_of(core, risc), Waiting::Barrier, step);
    semaphore += waiting(lane_of(core, risc), Waiting::Semaphore, step);
  }
  const double moving = issuing + barrier + semaphore;
  const double computes = computing(core, step);
  const double stalled = std::max(in_compute - computes, 0.0);
  const double blocked = std::min(stalled, waiting(lane_of(core, Risc::Pack), Waiting::Space, step));
  const double starved = std::min(stalled - blocked, waiting(lane_of(core, Risc::Unpack), Waiting::Input, step));
  const double blamed = std::min(moving, starved + in_any - in_compute);
  const double each = moving > 0 ? blamed / moving : 0;
  return {computes,         std::max(in_any - computes - blocked - blamed, 0.0),
          issuing * each,   barrier * each,
          semaphore * each, blocked};
}

}  // namespace

double share(const sim::Load& load, std::optional<int> step) { return step ? load.at(*step) : load.mean(); }

double busy_share(const sim::Lane& lane, std::optional<int> step) {
  double busy = share(lane.running, step);
  for (const sim::Load& load : lane.waiting) busy -= share(load, step);
  return std::max(busy, 0.0);
}

CoreTime core_time(const sim::CoreTimeline& core, std::optional<int> step) {
  if (step) return time_in(core, *step);
  size_t steps = 0;
  for (const std::optional<sim::Lane>& lane : core.lanes)
    steps = std::max(steps, lane ? lane->running.shares.size() : 0);
  CoreTime mean{};
  for (size_t each = 0; each < steps; ++each) {
    const CoreTime time = time_in(core, static_cast<int>(each));
    for (size_t cause = 0; cause < mean.size(); ++cause) mean[cause] += time[cause] / static_cast<double>(steps);
  }
  return mean;
}

double utilization(const sim::CoreTimeline& core, std::optional<int> step) {
  return lane_of(core, Risc::Math) ? computing(core, step)
                                   : std::max(busy(core, Risc::Brisc, step), busy(core, Risc::Ncrisc, step));
}

}  // namespace tensim::viz
