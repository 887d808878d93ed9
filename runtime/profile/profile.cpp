#include "runtime/profile/profile.h"

#include <fnmatch.h>

#include <algorithm>
#include <charconv>

#include "base/error.h"

namespace tensim::runtime {

Bytes Profile::l1_peak() const {
  Bytes peak = planned_l1_peak;
  for (const Simulation& simulation : simulations) {
    for (const auto& core : simulation.stats.cores) peak = std::max(peak, core.l1_used);
  }
  return peak;
}

std::optional<Bytes> Profile::dram_activations() const {
  if (dram_weights == Bytes() && dram_state == Bytes()) return std::nullopt;
  return dram_peak - dram_weights - dram_state;
}

double Profile::communication_ns() const {
  double total = 0;
  for (const ProfiledOp& op : ops) total += is_communication(simulation_of(op).spec) ? simulation_of(op).kernel_ns : 0;
  return total;
}

double Profile::approximate_ns() const {
  double total = 0;
  for (const ProfiledOp& op : ops) total += op.approximation ? simulation_of(op).kernel_ns : 0;
  return total;
}

sim::Board board_of(const Profile& profile) {
  return sim::parse_board(profile.board.config, "the profile's board").with_grid(profile.board.grid);
}

size_t find_op(const Profile& profile, const std::string& wanted) {
  size_t number = 0;
  const char* const end = wanted.data() + wanted.size();
  if (const auto [stop, problem] = std::from_chars(wanted.data(), end, number); stop == end && problem == std::errc()) {
    if (number < profile.ops.size()) return number;
    throw Error("there is no op {}: the profile has {}, numbered from 0", number, profile.ops.size());
  }
  const auto matches = [&](const std::string& text) {
    return text == wanted || fnmatch(wanted.c_str(), text.c_str(), FNM_NOESCAPE) == 0;
  };
  const auto cost = [&](const ProfiledOp& op) {
    const Simulation& simulation = profile.simulation_of(op);
    return matches(op.id) || matches(op.source.name) || matches(simulation.name) ? simulation.kernel_ns : -1;
  };
  const auto found = std::ranges::max_element(profile.ops, {}, cost);
  if (found == profile.ops.end() || cost(*found) < 0)
    throw Error("no op matches '{}'. Give its number, or a pattern for its name or source, such as '*up_proj'", wanted);
  return found - profile.ops.begin();
}

bool concerns(const compiler::FusionDecision& decision, const compiler::Source& source) {
  return !decision.source.origins.empty() && std::ranges::count(source.origins, decision.source.origins[0]) > 0;
}

}  // namespace tensim::runtime
