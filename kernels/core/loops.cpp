#include "kernels/core/loops.h"

#include <algorithm>
#include <cmath>

namespace tensim::kernels {

// A loop that is shorter than the longest stays so, as where some cores have one unit more than the rest.
int64_t Loops::Cut::applied_to(int64_t turns) const {
  if (kept >= of || turns == 0) return turns;
  const double share = static_cast<double>(kept) / static_cast<double>(of);
  const int64_t scaled = std::llround(static_cast<double>(turns) * share);
  return std::max<int64_t>(turns < of ? std::min(scaled, kept - 1) : scaled, 1);
}

int64_t Loops::add(int64_t units, int64_t period, Nesting nesting) {
  if (units <= 0 || period <= 0) return units;
  const auto place = static_cast<size_t>(nesting);
  return loops_.at(place).emplace_back(Loop{units, period}).left_by(cuts_.at(place));
}

int64_t Loops::turns(Nesting nesting) const {
  int64_t most = 0;
  for (const Loop& loop : loops_.at(static_cast<size_t>(nesting))) most = std::max(most, loop.units / loop.period);
  return most;
}

double Loops::units(Nesting nesting, Cut cut) const {
  double all = 0;
  for (const Loop& loop : loops_.at(static_cast<size_t>(nesting))) all += static_cast<double>(loop.left_by(cut));
  return all;
}

int64_t period_unless_rare(int64_t spacing) { return spacing > 512 ? 1 : spacing; }

int64_t Program::loop(int64_t units, int64_t period, Nesting nesting) {
  return loops_ != nullptr ? loops_->add(units, period, nesting) : units;
}

std::vector<Share> Program::loops(std::vector<Share> shares, int64_t period) {
  for (Share& share : shares) share.units = loop(share.units, period);
  return shares;
}

void Program::note_output_written_once() {
  const TensorSpec& spec = output().spec();
  if (loops_ != nullptr) loops_->dram_written = spec.in_dram() ? spec.page_size() * spec.pages() : Bytes();
}

std::vector<Share> Program::deal(int64_t units, CoreOrder order) { return loops(split_work(units, grid(), order)); }

}  // namespace tensim::kernels
