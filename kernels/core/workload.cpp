#include "kernels/core/workload.h"

#include "sim/board/mesh.h"

namespace tensim::kernels {

void Workload::open(sim::Fabric::Shape shape) {
  fabric_.emplace(board_, shape);
  for (int chip = 0; chip < shape.chips; ++chip) programs_.emplace_back(op_, fabric_->chip(chip), loops_, audited_);
}

Program& Workload::open_alone() {
  open(sim::Fabric::Shape());
  return programs_.front();
}

void Workload::open(const ChipGroup& group, bool same_work) {
  chips_ = group.chips();
  if (chips_ < (group.ring ? 3 : 2) || chips_ > sim::kMostChips || group.links < 1)
    throw Error("a collective needs a link, and a line of 2 to {} chips or a ring of at least 3", sim::kMostChips);
  open(sim::Fabric::Shape{group.ring && same_work ? 1 : chips_, group.links, group.ring});
}

Program& Workload::fullest() { return *std::ranges::max_element(programs_, {}, &Program::l1_used); }

sim::RunStats Workload::run() {
  sim::RunStats stats;
  try {
    stats = fabric_->run();
  } catch (const sim::Deadlock&) {
    if (const auto& report = programs_.front().hang_report()) throw Error("{}", report());
    throw;
  }
  for (Program& program : programs_) program.note_shard_traffic();
  if (chips_ > fabric_->size()) stats.chips.resize(chips_, sim::ChipStats(stats.chips.front()));
  return stats;
}

sim::Timeline Workload::run_recorded(const sim::TimelineRequest& request) {
  return fabric_->chip(request.position % fabric_->size()).run_recorded(request);
}

}  // namespace tensim::kernels
