#include "viz/reports/compare_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <map>

#include "kernels/core/description.h"
#include "viz/reports/table.h"

namespace tensim::viz {
namespace {

using analysis::ComparedRow;
using analysis::Comparison;
using analysis::ErrorSums;
using analysis::RowStatus;

// Rows that are shown as one line.
struct RowGroup {
  const ComparedRow* first = nullptr;
  int64_t rows = 0;
  double measured_ns = 0;
  double shortest_ns = std::numeric_limits<double>::infinity();
  double longest_ns = 0;
  ErrorSums sums;  // Of the scored rows.
};

// The rows that `selected` accepts, grouped by `key_of`, the most measured time first.
template <typename Selected, typename KeyOf>
std::vector<RowGroup> group_rows(const Comparison& comparison, Selected selected, KeyOf key_of) {
  std::map<std::string, size_t> indices;
  std::vector<RowGroup> groups;
  for (const ComparedRow& row : comparison.rows) {
    if (!std::invoke(selected, row)) continue;
    const auto [index, is_new] = indices.try_emplace(key_of(row), groups.size());
    if (is_new) groups.push_back({&row});
    RowGroup& group = groups[index->second];
    ++group.rows;
    const double ns = row.measured.kernel_ns.value_or(0);
    group.measured_ns += ns;
    group.shortest_ns = std::min(group.shortest_ns, ns);
    group.longest_ns = std::max(group.longest_ns, ns);
    if (row.scored()) group.sums.add(row);
  }
  std::ranges::sort(groups, {}, [](const RowGroup& group) { return std::pair(-group.measured_ns, group.first); });
  return groups;
}

std::string measured_text(double ns) { return ns == 0 ? "-" : duration_text(ns); }

// Rows that look identical and measure far apart differ in something that the file does not show.
std::string mean_or_range(const RowGroup& group) {
  constexpr double kUsualSpread = 1.1;
  if (group.longest_ns <= group.shortest_ns * kUsualSpread)
    return duration_text(group.measured_ns / static_cast<double>(group.rows));
  return duration_text(group.shortest_ns) + " to " + duration_text(group.longest_ns);
}

std::string more_text(size_t count, size_t shown) {
  return count > shown ? fmt::format("  and {} more, which --json lists\n", count - shown) : "";
}

std::string errors(const Comparison& comparison, const analysis::Accuracy& accuracy) {
  const ErrorSums& sums = accuracy.scored;
  if (!sums.total_error()) {
    double simulated_ns = 0;
    for (const ComparedRow& row : comparison.rows) simulated_ns += row.simulated_ns.value_or(0);
    return fmt::format(
        "  Simulated {}\n  No row has both a simulated and a measured time, so there is no error to give.\n",
        duration_text(simulated_ns));
  }
  std::string text = fmt::format("  Measured      {:>8}  in {}\n", duration_text(sums.measured_ns),
                                 count_text(sums.rows, "compared row"));
  text += fmt::format("  Simulated     {:>8}\n", duration_text(sums.simulated_ns));
  text += fmt::format("  Total error   {:>8}\n", error_text(sums.total_error(), true));
  text += fmt::format("  Per-op error  {:>8}  sum of absolute errors over sum of measured\n",
                      error_text(sums.per_op_error(), false));
  if (const ErrorSums& all = accuracy.with_unmodelled; all.rows > sums.rows) {
    text += fmt::format("  With the rows not modelled as zero time: total {}, per op {}\n",
                        error_text(all.total_error(), true), error_text(all.per_op_error(), false));
  }
  return text;
}

std::string by_kind(const analysis::Accuracy& accuracy, size_t width) {
  Table table({{"Kind", Content::Text}, {"Rows"}, {"Share"}, {"Measured"}, {"Simulated"}, {"Total"}, {"Per op"}});
  for (const auto& [name, sums] : accuracy.by_kind) {
    table.add({name, count_text(sums.rows), share_text(sums.measured_ns / accuracy.scored.measured_ns),
               duration_text(sums.measured_ns), duration_text(sums.simulated_ns), error_text(sums.total_error(), true),
               error_text(sums.per_op_error(), false)});
  }
  return "\nError by kind of op\n" + table.render(width);
}

std::string worst_rows(const Comparison& comparison, size_t top, size_t width) {
  std::vector<RowGroup> groups = group_rows(comparison, &ComparedRow::scored, [](const ComparedRow& row) {
    return fmt::format("{} {} {} {}", row.name, row.detail, row.tensors, *row.simulated_ns);
  });
  std::ranges::sort(groups, {}, [](const RowGroup& group) { return std::pair(-group.sums.absolute_ns, group.first); });
  groups.resize(std::min(groups.size(), top));
  Table table({{"Line"}, {"Op", Content::Text}, {"Rows"}, {"Measured"}, {"Simulated"}, {"Error"}, {"In all"}});
  for (const RowGroup& group : groups) {
    const ComparedRow& row = *group.first;
    table.add({std::to_string(row.line), row.detail.empty() ? row.name : row.name + ", " + row.detail,
               count_text(group.rows), mean_or_range(group), duration_text(*row.simulated_ns),
               error_text(group.sums.total_error(), true), duration_text(group.sums.absolute_ns)},
              row.tensors);
  }
  return groups.empty() ? "" : "\nWorst rows, with identical ones taken together\n" + table.render(width);
}

// Rows that were set aside, with the remark on each in full.
template <typename Selected>
std::string set_aside(const Comparison& comparison, std::string_view title, Selected selected, size_t most,
                      size_t width) {
  constexpr size_t kLongestRemark = 400;
  const std::vector<RowGroup> groups = group_rows(comparison, selected, [](const ComparedRow& row) {
    // Rows with stale shapes look alike, and are not.
    return row.status == RowStatus::StaleShapes ? std::to_string(row.row) : row.name + row.remark;
  });
  if (groups.empty()) return "";
  std::string text = fmt::format("\n{}\n", title);
  for (size_t index = 0; index < std::min(groups.size(), most); ++index) {
    const RowGroup& group = groups[index];
    const ComparedRow& row = *group.first;
    std::string line = fmt::format("  {:.60}, line {}", row.name, row.line);
    if (group.rows > 1) line += fmt::format(" and {} more", count_text(group.rows - 1));
    if (group.measured_ns != 0) line += ", " + duration_text(group.measured_ns);
    if (!row.remark.empty()) line += ": " + row.remark.substr(0, std::min(row.remark.find('\n'), kLongestRemark));
    text += paragraph(line, width, 4);
  }
  return text + more_text(groups.size(), most);
}

std::string absurd_rows(const Comparison& comparison, size_t most, size_t width) {
  Table table({{"Line"}, {"Op", Content::Text}, {"Measured"}, {"Simulated"}});
  size_t count = 0;
  for (const ComparedRow& row : comparison.rows) {
    if (row.absurd && ++count <= most)
      table.add({std::to_string(row.line), row.name, duration_text(*row.measured.kernel_ns),
                 measured_text(row.simulated_ns.value_or(0))});
  }
  return count == 0 ? ""
                    : "\nAbsurd measurements (negative, or undone by a negative gap), left out\n" +
                          table.render(width) + more_text(count, most);
}

std::string missing_ops(const Comparison& comparison, size_t most, size_t width) {
  std::vector<analysis::MissingOp> ops = comparison.missing;
  std::ranges::sort(ops, std::greater<>(), &analysis::MissingOp::simulated_ns);
  Table table({{"Simulated"}, {"Op", Content::Text}, {"Source", Content::Path}});
  for (size_t index = 0; index < std::min(ops.size(), most); ++index)
    table.add({duration_text(ops[index].simulated_ns), ops[index].name, ops[index].source.name});
  return ops.empty()
             ? ""
             : "\nOps of the model that the device did not run\n" + table.render(width) + more_text(ops.size(), most);
}

std::string coverage(const Comparison& comparison, size_t width) {
  int64_t rows = 0;
  int64_t covered = 0;
  int64_t blank = 0;
  double measured_ns = 0;
  double covered_ns = 0;
  for (const ComparedRow& row : comparison.rows) {
    if (row.status == RowStatus::HostOp) continue;
    const double ns = row.absurd ? 0 : row.measured.kernel_ns.value_or(0);
    ++rows;
    blank += !row.measured.kernel_ns;
    measured_ns += ns;
    if (row.status != RowStatus::Simulated) continue;
    ++covered;
    covered_ns += ns;
  }
  std::string text = fmt::format("Coverage: {} of {} {}", count_text(covered), count_text(rows, "device row"),
                                 comparison.model.empty() ? "simulated" : "the same as an op of the model");
  if (measured_ns > 0) text += fmt::format(", {} of the measured time", error_text(covered_ns / measured_ns, false));
  if (blank > 0) text += fmt::format(". Without a measured time: {}", count_text(blank, "row"));
  return '\n' + paragraph(text + ".", width);
}

}  // namespace

std::string compare_report(const Comparison& comparison, size_t top, size_t width) {
  constexpr size_t kFewestListed = 20;
  const analysis::Accuracy accuracy = analysis::accuracy(comparison);
  const runtime::BoardSummary& board = comparison.board;
  std::string text =
      paragraph(fmt::format("{}{}{} on {} ({}x{} cores)", comparison.file, comparison.model.empty() ? "" : " beside ",
                            comparison.model, board.name, board.grid.x, board.grid.y),
                width);
  text += fmt::format("The kernels are modelled on ttnn {}.\n", kernels::kModelledTtnn);
  for (const std::string& note : comparison.notes) text += paragraph(note, width);
  text += '\n' + errors(comparison, accuracy);
  if (accuracy.scored.total_error()) text += by_kind(accuracy, width) + worst_rows(comparison, top, width);

  const size_t most = std::max(top, kFewestListed);
  const auto with_status = [](RowStatus status) {
    return [status](const ComparedRow& row) { return row.status == status; };
  };
  const auto approximate = [](const ComparedRow& row) {
    return row.status == RowStatus::Simulated && !row.remark.empty();
  };
  text += coverage(comparison, width);
  text += set_aside(comparison, "Not modelled", with_status(RowStatus::NotModelled), most, width);
  text += set_aside(comparison, "Simulated approximately", approximate, most, width);
  text +=
      set_aside(comparison, "Stale shapes, so left out of the error", with_status(RowStatus::StaleShapes), most, width);
  text += set_aside(comparison, "Run differently on the device, so left out of the error",
                    with_status(RowStatus::Differs), most, width);
  text += set_aside(comparison, "Rows that the model does not have", with_status(RowStatus::Extra), most, width);
  text += missing_ops(comparison, most, width);
  text += set_aside(comparison, "Run on the host", with_status(RowStatus::HostOp), most, width);
  return text + absurd_rows(comparison, most, width);
}

}  // namespace tensim::viz
