// What a core's time goes to, judged from its five processors together.
#pragma once

#include "sim/statistics/timeline.h"
#include "viz/viewer/widgets.h"

namespace tensim::viz {

enum class Cause : uint8_t { Computing, Stages, Issuing, Transfers, OtherCores, Output };
inline constexpr std::array kCauseKeys = {Key{kGreen, "Computing"},
                                          Key{kOrange, "Between compute stages"},
                                          Key{kBlue, "Issuing transfers"},
                                          Key{kSky, "Waiting for NoC or DRAM"},
                                          Key{kYellow, "Waiting for other cores"},
                                          Key{kPink, "Waiting for output room"}};

// Shares of the time, by Cause. In the rest, no kernel runs.
using CoreTime = std::array<double, kCauseKeys.size()>;

// These are over one step, or over the whole op.
double share(const sim::Load& load, std::optional<int> step);
double busy_share(const sim::Lane& lane, std::optional<int> step);
CoreTime core_time(const sim::CoreTimeline& core, std::optional<int> step);
// That of compute, or on a core without a compute kernel that of its busier data mover.
double utilization(const sim::CoreTimeline& core, std::optional<int> step);

}  // namespace tensim::viz
