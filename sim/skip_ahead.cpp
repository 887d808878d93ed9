#include "sim/skip_ahead.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tensim::sim {
namespace {

// A window between two looks has at least this many transfers, and a turn of every thread.
constexpr int64_t kWindowTransfers = 8192;
// What a skip may risk, as a share of the op's time, if the pace is as far off as the last two windows were apart.
// Loops that drift past each other are less predictable than one that holds the chip in step.
constexpr double kRiskInStep = 0.002;
constexpr double kRiskApart = 0.001;
// A loop's last turns may differ from the rest.
constexpr int64_t kLastTurns = 3;

double pace(Loop::Mark from, Loop::Mark to) {
  return (to.time - from.time).count / static_cast<double>(to.turn - from.turn);
}

}  // namespace

int64_t Loop::furthest() const {
  return std::ranges::max(members_, {}, [](const Member& member) { return member.now.turn; }).now.turn;
}

bool Loop::running() {
  if (members_.empty() || ended_) return false;
  ended_ = std::ranges::all_of(members_, [&](const Member& member) { return member.now.turn >= turns(); });
  return !ended_;
}

void SkipAhead::measure(int64_t transfers) {
  next_look_ = transfers + kWindowTransfers / 4;
  std::vector<Loop*> running;
  bool measured = true;
  for (Loop& loop : loops_) {
    if (!loop.running()) continue;
    running.push_back(&loop);
    for (const Loop::Member& member : loop.members_) {
      const bool before_cut = !loop.cuts_.empty() && member.now.turn < loop.cuts_.back().at;
      if (before_cut || member.now.turn == member.last.turn) return;
      measured &= member.earlier.turn >= 0;
    }
  }
  const bool skipped = measured && !running.empty() && skip(running);
  for (Loop* loop : running) {
    for (Loop::Member& member : loop->members_) member.earlier = std::exchange(member.last, member.now);
  }
  // A pace that wavers needs longer windows.
  const int64_t window = transfers - std::exchange(last_look_, transfers);
  next_look_ = transfers + std::max(kWindowTransfers, measured && !skipped ? window + window / 4 : window);
}

bool SkipAhead::skip(const std::vector<Loop*>& running) {
  const bool in_step = running.size() == 1;
  // Each core must go on at the DRAM bank that it would have come to next, or the pattern of their clashes changes.
  const int64_t multiple = in_step ? 1 : banks_;
  std::vector<double> paces;
  double room = INFINITY;  // Until the first loop ends, and so changes the others' pace.
  double longest = 0;
  double window = 0;
  double wavering = 0;
  for (const Loop* loop : running) {
    double sum = 0;
    for (const Loop::Member& member : loop->members_) sum += pace(member.earlier, member.now);
    const double mean = paces.emplace_back(sum / static_cast<double>(loop->members_.size()));
    double squares = 0;
    for (const Loop::Member& member : loop->members_) {
      squares += std::pow(pace(member.earlier, member.last) / mean - 1, 2) +
                 std::pow(pace(member.last, member.now) / mean - 1, 2);
    }
    wavering += squares / static_cast<double>(2 * loop->members_.size() * running.size());
    const Loop::Member& first = loop->members_.front();
    const int64_t turns = loop->turns() - kLastTurns - 1 - multiple / 2 - loop->furthest();
    const double left = static_cast<double>(turns) * mean;
    room = std::min(room, left);
    longest = std::max(longest, (first.now.time + skipped_).count + left);
    window = std::max(window, (first.now.time - first.last.time).count);
  }
  const double time = std::min(room, (in_step ? kRiskInStep : kRiskApart) * longest / std::sqrt(wavering));
  if (!(time >= 2 * window)) return false;
  for (size_t index = 0; index < running.size(); ++index) {
    const int64_t turns = std::llround(time / paces[index] / static_cast<double>(multiple)) * multiple;
    running[index]->cuts_.push_back({running[index]->furthest() + 1, turns, Cycles(paces[index]) * turns});
  }
  skipped_ += Cycles(time);
  return true;
}

}  // namespace tensim::sim
