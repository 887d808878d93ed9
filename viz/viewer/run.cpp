#include "viz/viewer/run.h"

#include <fmt/format.h>

#include "base/error.h"
#include "viz/op_words.h"
#include "viz/text.h"

namespace tensim::viz {

Run::Run(NamedProfile named)
    : name(std::move(named.name)),
      profile(std::move(named.profile)),
      total_range(range_text(total_estimate(profile))),
      mesh_load(load_of(profile)),
      launches(profile.simulations.size()) {
  if (profile.ops.empty()) throw Error("{} has no device ops to show", name);
  try {
    board = runtime::board_of(profile);
  } catch (const Error& error) {
    board_fault = error.what();
  }
  for (size_t op = 0; op < profile.ops.size(); ++op) {
    running.at(static_cast<size_t>(profile.ops[op].bound)).pulse(start_ns(op), end_ns(op));
    Launches& same = launches[profile.ops[op].simulation];
    if (same.calls++ == 0) same.first = op;
  }
  index_l1();
}

void Run::index_l1() {
  constexpr size_t kMostHeld = 256;
  for (const runtime::Simulation& each : profile.simulations) {
    const auto& cores = each.stats.cores;
    fullest_core_.push_back(cores.empty() ? Bytes() : std::ranges::max(cores, {}, &sim::CoreStats::l1_used).l1_used);
  }
  const size_t count = profile.ops.size();
  held.resize(count);
  for (size_t index = 0; index < profile.l1_tensors.size(); ++index)
    held[profile.l1_tensors[index].first].push_back(index);
  for (size_t op = 0; op < count; ++op) {
    if (op > 0) {
      std::ranges::copy_if(held[op - 1], std::back_inserter(held[op]),
                           [&](size_t index) { return profile.l1_tensors[index].last >= op; });
    }
    held[op].resize(std::min(held[op].size(), kMostHeld));
    Bytes& used = l1_used_.emplace_back(l1_own(op));
    for (const size_t index : held[op]) used += profile.l1_tensors[index].size;
  }
  fullest_.resize(2 * count);
  for (size_t node = 2 * count - 1; node > 0; --node)
    fullest_[node] = node >= count ? node - count : fuller(fullest_[2 * node], fullest_[2 * node + 1]);
}

size_t Run::op_at(double ns) const {
  const auto after = std::ranges::upper_bound(profile.ops, ns, {},
                                              [](const runtime::ProfiledOp& op) { return op.start_ns - op.gap_ns; });
  return std::max<int64_t>(after - profile.ops.begin() - 1, 0);
}

Bytes Run::l1_own(size_t op) const {
  return profile.ops[op].l1_scratch.value_or(fullest_core_[profile.ops[op].simulation]);
}

size_t Run::fullest_op(size_t first, size_t last) const {
  size_t best = first;
  for (size_t from = first + profile.ops.size(), to = last + 1 + profile.ops.size(); from < to; from /= 2, to /= 2) {
    if (from % 2 == 1) best = fuller(best, fullest_[from++]);
    if (to % 2 == 1) best = fuller(best, fullest_[--to]);
  }
  return best;
}

std::string Run::describe(size_t op) const {
  const runtime::ProfiledOp& launch = profile.ops[op];
  return fmt::format("{}  {}\n{}\n{} after a gap of {}, bound by {}", op, op_title(simulation(op)),
                     printable(launch.source.name), duration_text(simulation(op).kernel_ns),
                     duration_text(launch.gap_ns), to_string(launch.bound));
}

}  // namespace tensim::viz
