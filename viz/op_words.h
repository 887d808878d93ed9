// An op, and what holds it back, in words.
#pragma once

#include "runtime/profile/error_range.h"
#include "sim/statistics/timeline.h"

namespace tensim::viz {

std::string op_title(const runtime::Simulation& simulation);  // "Matmul 2D"

// A sentence or two, with the figures behind its bound. Any approximation comes first.
std::string diagnosis(const runtime::Profile& profile, const runtime::ProfiledOp& op);

// "Timed approximately: 3 ops, 41% of the kernel time", or nothing.
std::string approximate_share(const runtime::Profile& profile);

std::string range_text(const runtime::Estimate& estimate);  // "64.9 us to 80.1 us"

// How a recording's length differs from the op's time in the profile, or nothing if it hardly does.
std::string recording_note(const sim::Timeline& timeline, const runtime::Simulation& simulation);

// By sim::Risc.
inline constexpr std::array kProcessorNames = {"Writer (BRISC)", "Reader (NCRISC)", "Unpack", "Math", "Pack"};
// As data flows.
inline constexpr std::array kProcessorOrder = {1, 2, 3, 4, 0};

std::string wait_text(const sim::Lane& lane, const sim::Wait& wait);  // "waits for pages in in0"

// Whose plan a time is of: "tensim's plan at level 2", and for JSON "tensim".
std::string plan_text(const runtime::Profile& profile);
const char* author_key(const runtime::Profile& profile);

}  // namespace tensim::viz
