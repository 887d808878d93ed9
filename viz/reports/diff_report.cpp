#include "viz/reports/diff_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "viz/op_words.h"
#include "viz/reports/json_text.h"
#include "viz/reports/run_report.h"
#include "viz/reports/table.h"

namespace tensim::viz {
namespace {

using analysis::Diff;
using analysis::DiffGroup;
using analysis::DiffSide;
using analysis::Verdict;
using runtime::Estimate;
using runtime::Profile;

std::string verdict_text(const Estimate& first, const Estimate& second) {
  const Verdict verdict = analysis::verdict(first, second);
  const double a = first.ns;
  const double b = second.ns;
  if (verdict == Verdict::TooClose) return a == b ? "the same" : "too close";
  if (a == 0 || b == 0) return a == 0 ? "only in B" : "only in A";
  return fmt::format("{} {:.2f}x faster", verdict == Verdict::FirstIsFaster ? "A" : "B",
                     std::max(a, b) / std::min(a, b));
}

std::string totals(const Diff& diff, size_t width) {
  const Profile& a = *diff.profiles[0];
  const Profile& b = *diff.profiles[1];
  Table table({{"", Content::Text}, {"A"}, {"B"}, {"", Content::Text}});
  const auto add = [&](const char* label, auto text_of, const std::string& remark = "") {
    table.add({label, text_of(a), text_of(b), remark});
  };
  add(
      "Total", [](const Profile& each) { return duration_text(each.total_ns); },
      verdict_text(total_estimate(a), total_estimate(b)));
  add("Likely", [](const Profile& each) { return range_text(total_estimate(each)); });
  add(
      "Kernels", [](const Profile& each) { return duration_text(each.kernel_ns); },
      verdict_text(kernel_estimate(a), kernel_estimate(b)));
  add("Device ops", [](const Profile& each) { return count_text(std::ssize(each.ops)); });
  if (a.batch != b.batch) add("Batch", [](const Profile& each) { return count_text(each.batch); });
  add("DRAM peak", [](const Profile& each) { return size_text(each.dram_peak); });
  add("L1 peak", [](const Profile& each) { return size_text(each.l1_peak()); });
  add("PCC", [](const Profile& each) { return each.pcc ? fmt::format("{:.6f}", *each.pcc) : "unknown"; });
  return table.render(width);
}

// Layers that change alike are one line.
std::string changes(const Diff& diff, size_t top, size_t width) {
  std::vector<std::pair<const DiffGroup*, int64_t>> lines;
  std::map<std::tuple<double, double, std::string>, size_t> places;
  for (const DiffGroup& group : diff.groups) {
    const auto& [a, b] = group.sides;
    if (a.kernels.ns == b.kernels.ns) continue;
    const auto [place, is_new] =
        places.try_emplace({a.kernels.ns, b.kernels.ns, ops_text(a) + ops_text(b)}, lines.size());
    if (is_new) lines.emplace_back(&group, 0);
    ++lines[place->second].second;
  }
  if (lines.empty()) return "Every op takes the same time in both.\n";
  std::ranges::sort(lines, {}, [](const auto& line) {
    return std::pair(-std::abs(line.first->sides[1].kernels.ns - line.first->sides[0].kernels.ns) * line.second,
                     line.first);
  });
  Table table({{"A"}, {"B"}, {"Places"}, {"Verdict", Content::Text}, {"Source", Content::Path}});
  for (const auto& [group, count] : std::span(lines).first(std::min(lines.size(), top))) {
    const auto& [a, b] = group->sides;
    table.add({duration_text(a.kernels.ns * count), duration_text(b.kernels.ns * count), count_text(count),
               verdict_text(a.kernels, b.kernels), group->source.name + " " + group->source.location},
              fmt::format("A: {}\nB: {}", ops_text(a), ops_text(b)));
  }
  return "Kernel time by source op, the greatest change first\n" + table.render(width);
}

const char* verdict_name(const Estimate& a, const Estimate& b) {
  static constexpr std::array kNames = {"too_close", "a_faster", "b_faster"};
  return kNames.at(static_cast<size_t>(analysis::verdict(a, b)));
}

}  // namespace

std::string diff_report(const Diff& diff, size_t top, size_t width) {
  const Profile& a = *diff.profiles[0];
  const Profile& b = *diff.profiles[1];
  const auto title = [&](const std::string& side, const Profile& profile) {
    const std::string approximate = approximate_share(profile);
    return paragraph(side + run_title(profile) + (approximate.empty() ? "" : ". " + approximate), width, side.size());
  };
  return title("A: ", a) + title("B: ", b) + '\n' + totals(diff, width) + '\n' + changes(diff, top, width) + '\n' +
         paragraph("Too close means within the simulator's error, less the part that A and B share.", width);
}

std::string diff_json(const Diff& diff) {
  const auto summary = [](const Profile& profile) -> Json {
    return {{"model", profile.model},
            {"plan", author_key(profile)},
            {"total_ns", profile.total_ns},
            {"total_range_ns", range_json(total_estimate(profile))},
            {"kernel_ns", profile.kernel_ns},
            {"approximate_ns", profile.approximate_ns()},
            {"dram_peak_bytes", profile.dram_peak.count},
            {"l1_peak_bytes", profile.l1_peak().count},
            {"pcc", or_null(profile.pcc)}};
  };
  const auto side = [](const DiffSide& own) -> Json {
    return {{"kernel_ns", own.kernels.ns}, {"ops", own.ops}, {"memory", own.memory}};
  };
  Json groups = Json::array();
  for (const auto& [source, sides] : diff.groups) {
    groups.push_back({{"source", source.name},
                      {"location", source.location},
                      {"a", side(sides[0])},
                      {"b", side(sides[1])},
                      {"verdict", verdict_name(sides[0].kernels, sides[1].kernels)}});
  }
  const Profile& a = *diff.profiles[0];
  const Profile& b = *diff.profiles[1];
  return dump({{"a", summary(a)},
               {"b", summary(b)},
               {"verdict", verdict_name(total_estimate(a), total_estimate(b))},
               {"groups", std::move(groups)}});
}

}  // namespace tensim::viz
