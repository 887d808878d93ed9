#include "viz/reports/trace_report.h"

#include <fmt/core.h>

#include <cmath>

#include "viz/text.h"

namespace tensim::viz {

std::string trace_report(const analysis::TraceReplay& replay, size_t width) {
  const auto cycles = [](Cycles time) { return count_text(std::llround(time.count)); };
  const std::optional<double> error =
      replay.measured > Cycles() ? std::optional(replay.simulated / replay.measured - 1) : std::nullopt;
  std::string report = paragraph(fmt::format("{} on {}", replay.file, replay.board), width);
  report += fmt::format("\n  Measured  {:>12} cycles\n  Simulated {:>12} cycles\n  Error     {:>12}\n\n",
                        cycles(replay.measured), cycles(replay.simulated), error_text(error, true));
  report +=
      paragraph(fmt::format("{}, {}, {} and {} on {} moved {}. The busiest link was in use for {} of the time, and "
                            "the busiest DRAM bank for {}.",
                            count_text(replay.reads, "read"), count_text(replay.writes, "write"),
                            count_text(replay.multicasts, "multicast"), count_text(replay.barriers, "barrier"),
                            count_text(replay.cores, "core"), size_text(replay.moved), share_text(replay.busiest_link),
                            share_text(replay.busiest_bank)),
                width);
  for (const auto& [type, count] : replay.left_out) {
    report += paragraph(fmt::format("Not replayed: {} of {:.60}.", count_text(count, "event"), type), width);
  }
  return report;
}

}  // namespace tensim::viz
