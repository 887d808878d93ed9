#include "viz/op_words.h"

#include <fmt/format.h>

#include <cmath>

#include "viz/text.h"

namespace tensim::viz {
namespace {

std::string limit_text(const runtime::Profile& profile, const runtime::ProfiledOp& op) {
  const runtime::Simulation& simulation = profile.simulation_of(op);
  const runtime::Utilization shares = runtime::utilization(simulation.stats);
  const Bytes moved = simulation.stats.dram_read + simulation.stats.dram_written;
  switch (op.bound) {
    case runtime::Bound::Dispatch:
      return fmt::format("The chip waits {} for this op to be {}, which is longer than its kernel.",
                         duration_text(op.gap_ns), profile.traced ? "dispatched" : "queued by the host (try --trace)");
    case runtime::Bound::Compute:
      return fmt::format("Compute is the limit: the busiest core computes for {} of the time.",
                         share_text(shares.compute));
    case runtime::Bound::Dram:
      return fmt::format(
          "DRAM is the limit: the op moves {} at {:.0f} GB/s, and the busiest bank is busy {} of the time.",
          size_text(moved), static_cast<double>(moved.count) / simulation.kernel_ns, share_text(shares.dram));
    case runtime::Bound::Ethernet:
      return fmt::format(
          "The way between the chips is the limit: the busiest Ethernet link sends for {} of the time.{}",
          share_text(shares.ethernet),
          shares.ethernet < runtime::kSaturated ? " The rest is latency, and work for each packet." : "");
    case runtime::Bound::Noc: break;
  }
  if (shares.link >= runtime::kSaturated)
    return fmt::format("The NoC is the limit: its busiest link is busy {} of the time.", share_text(shares.link));
  return fmt::format(
      "NoC latency is the limit: a core issues or awaits transfers {} of the time. DRAM is {} busy, and links {}.",
      share_text(shares.data_mover), share_text(shares.dram), share_text(shares.link));
}

}  // namespace

std::string op_title(const runtime::Simulation& simulation) {
  return printable(simulation.detail.empty() ? simulation.name : simulation.name + " " + simulation.detail);
}

std::string diagnosis(const runtime::Profile& profile, const runtime::ProfiledOp& op) {
  constexpr double kMuchPadding = 0.2;
  const runtime::Simulation& simulation = profile.simulation_of(op);
  std::string text = op.approximation ? "Timed approximately: " + *op.approximation + ". " : "";
  text += limit_text(profile, op);
  const int64_t cores = std::ssize(simulation.stats.cores);
  if (op.bound != runtime::Bound::Dispatch && !runtime::is_communication(simulation.spec) &&
      4 * cores <= 3 * int64_t{profile.board.grid.cores()})
    text += fmt::format(" It uses {} of {} cores.", cores, profile.board.grid.cores());
  if (const double waste = runtime::padding_waste(simulation.spec); waste >= kMuchPadding)
    text += fmt::format(" {} is padding.", share_text(waste));
  return text;
}

std::string approximate_share(const runtime::Profile& profile) {
  const auto ops =
      std::ranges::count_if(profile.ops, [](const runtime::ProfiledOp& op) { return op.approximation.has_value(); });
  if (ops == 0) return "";
  return fmt::format("Timed approximately: {}, {} of the kernel time", count_text(ops, "op"),
                     share_text(profile.approximate_ns() / profile.kernel_ns));
}

// The profile's time may have skipped ahead in a long loop, or be another chip's or another release's.
std::string range_text(const runtime::Estimate& estimate) {
  const auto [low_ns, high_ns] = estimate.range();
  return duration_text(low_ns) + " to " + duration_text(high_ns);
}

std::string recording_note(const sim::Timeline& timeline, const runtime::Simulation& simulation) {
  const double change = timeline.duration / simulation.stats.duration - 1;
  if (std::abs(change) <= 0.001) return "";
  return fmt::format("Simulated step by step for this picture, the op takes {:.1f}% {} than in the profile.",
                     100 * std::abs(change), change > 0 ? "more" : "less");
}

std::string wait_text(const sim::Lane& lane, const sim::Wait& wait) {
  if (wait.name < 0) {
    if (wait.cause == sim::Waiting::Barrier) return "waits for its transfers";
    return wait.cause == sim::Waiting::Input ? "waits for the stage before" : "waits for the stage after";
  }
  const std::string& name = lane.names.at(wait.name);
  if (wait.cause == sim::Waiting::Semaphore) return fmt::format("waits on semaphore '{}'", name);
  return fmt::format("waits for {} in '{}'", wait.cause == sim::Waiting::Input ? "pages" : "room", name);
}

std::string plan_text(const runtime::Profile& profile) {
  static constexpr std::array kTexts = {"tensim's plan", "TT-Forge's plan", "the script's plan",
                                        "the profiled program"};
  const std::string text = kTexts.at(static_cast<size_t>(profile.author));
  return profile.author == compiler::PlanAuthor::Tensim ? fmt::format("{} at level {}", text, profile.options.level)
                                                        : text;
}

const char* author_key(const runtime::Profile& profile) {
  static constexpr std::array kKeys = {"tensim", "tt-forge", "script", "device-profile"};
  return kKeys.at(static_cast<size_t>(profile.author));
}

}  // namespace tensim::viz
