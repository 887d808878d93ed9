#include "viz/viewer/measured_panel.h"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "analysis/diff.h"
#include "viz/viewer/log_plot.h"

namespace tensim::viz {
namespace {

using analysis::ComparedRow;

constexpr double kSmallError = 0.10;
constexpr std::array kErrorKeys = {Key{kGreen, "Within 10%"}, Key{kSky, "Simulated too fast"},
                                   Key{kOrange, "Simulated too slow"}};

std::optional<double> error_of(const ComparedRow& row) {
  return row.scored() && *row.measured.kernel_ns > 0 ? std::optional(*row.simulated_ns / *row.measured.kernel_ns - 1)
                                                     : std::nullopt;
}

Colour colour_of(std::optional<double> error) {
  return !error ? kMuted : kErrorKeys.at(std::abs(*error) <= kSmallError ? 0 : *error < 0 ? 1 : 2).colour;
}

std::string time_text(std::optional<double> ns) { return ns ? duration_text(*ns) : "-"; }

std::string note_of(const ComparedRow& row) {
  static constexpr std::array kStatuses = {"",          "Not modelled: ",    "On the host ",
                                           "Differs: ", "Not in the model ", "Stale shapes: "};
  return row.absurd ? "An absurd measurement"
                    : kStatuses.at(static_cast<size_t>(row.status)) + (row.remark.empty() ? row.tensors : row.remark);
}

void draw_row(const ComparedRow& row) {
  cell(std::to_string(row.line), {kMuted, Align::Right});
  cell(row.name + " " + row.detail);
  cell(time_text(row.measured.kernel_ns), kNumber);
  cell(time_text(row.simulated_ns), kNumber);
  cell(error_text(error_of(row), true), {colour_of(error_of(row)), Align::Right});
  cell(row.scored() ? duration_text(std::abs(*row.simulated_ns - *row.measured.kernel_ns)) : "-", kNumber);
  cell(note_of(row), kNote);
}

}  // namespace

MeasuredPanel::MeasuredPanel(const analysis::Comparison& comparison) {
  constexpr double kPlacesInDecade = 100;
  std::set<std::pair<int64_t, int64_t>> places;
  for (const ComparedRow& row : comparison.rows) {
    rows_.push_back(&row);
    if (!error_of(row)) continue;
    const auto place = [](double ns) { return std::llround(kPlacesInDecade * std::log10(ns)); };
    if (places.emplace(place(*row.measured.kernel_ns), place(*row.simulated_ns)).second) dots_.push_back(&row);
    least_ns_ = std::min({least_ns_, *row.measured.kernel_ns, *row.simulated_ns});
    most_ns_ = std::max({most_ns_, *row.measured.kernel_ns, *row.simulated_ns});
  }
  const analysis::ErrorSums sums = analysis::accuracy(comparison).scored;
  summary_ = fmt::format("{} per op and {} in total, over {} of {}", error_text(sums.per_op_error(), false),
                         error_text(sums.total_error(), true), count_text(static_cast<int64_t>(sums.rows)),
                         count_text(std::ssize(rows_), "row"));
  if (!comparison.missing.empty())
    summary_ +=
        fmt::format(". The device did not run {} of the model", count_text(std::ssize(comparison.missing), "op"));
}

MeasuredPanel::Row MeasuredPanel::draw_plot(Row selected) const {
  LogPlot plot(remaining(), {"Measured", least_ns_, most_ns_, duration_text},
               {"Simulated", least_ns_, most_ns_, duration_text});
  line(plot.at(0, 0), plot.at(INFINITY, INFINITY), kMuted);
  const auto add = [&](size_t id, const ComparedRow& row, bool is_selected) {
    plot.dot(id, plot.at(*row.measured.kernel_ns, *row.simulated_ns), em() / 5, colour_of(error_of(row)), is_selected);
  };
  for (size_t index = 0; index < dots_.size(); ++index) add(index, *dots_[index], false);
  if (selected != nullptr && error_of(*selected)) add(dots_.size(), *selected, true);
  if (!plot.pointed_at()) return nullptr;
  const Row row = *plot.pointed_at() < dots_.size() ? dots_[*plot.pointed_at()] : selected;
  tooltip(fmt::format("Line {}: {} {}\nMeasured {}, simulated {}\n{}", row->line, row->name, row->detail,
                      time_text(row->measured.kernel_ns), time_text(row->simulated_ns), note_of(*row)));
  return plot.clicked() ? row : nullptr;
}

MeasuredPanel::Row MeasuredPanel::draw_table(size_t op) {
  constexpr ImGuiTableColumnFlags kMostFirst = ImGuiTableColumnFlags_PreferSortDescending;
  if (!ListView::begin({{"Line", 2.8},
                        {"Op", 12},
                        {"Measured", 4.8, kMostFirst},
                        {"Simulated", 4.8, kMostFirst},
                        {"Error", 4, kMostFirst},
                        {"Off by", 4, kMostFirst | ImGuiTableColumnFlags_DefaultSort},
                        {"Note", 0, ImGuiTableColumnFlags_NoSort}},
                       true)) {
    return nullptr;
  }
  if (ImGuiTableSortSpecs& order = *ImGui::TableGetSortSpecs();
      std::exchange(order.SpecsDirty, false) || place_of_op_.empty()) {
    const auto key = [&](Row row) {
      const double measured = row->measured.kernel_ns.value_or(0);
      const std::array<double, 6> keys = {static_cast<double>(row->line),
                                          0,
                                          measured,
                                          row->simulated_ns.value_or(0),
                                          error_of(*row).value_or(0),
                                          row->absurd ? 0 : std::abs(row->simulated_ns.value_or(0) - measured)};
      return std::tuple(order.Specs[0].ColumnIndex == 1 ? std::string_view(row->name) : "",
                        keys.at(order.Specs[0].ColumnIndex), row->line);
    };
    std::ranges::sort(rows_, {}, key);
    if (order.Specs[0].SortDirection == ImGuiSortDirection_Descending) std::ranges::reverse(rows_);
    for (size_t place = 0; place < rows_.size(); ++place) {
      if (rows_[place]->op) place_of_op_[*rows_[place]->op] = place;
    }
  }
  const std::optional<size_t> chosen =
      list_.rows(rows_.size(), place_of(op), [&](size_t place) { draw_row(*rows_[place]); });
  return chosen ? rows_[*chosen] : nullptr;
}

std::optional<size_t> MeasuredPanel::place_of(size_t op) const {
  const auto found = place_of_op_.find(op);
  return found == place_of_op_.end() ? std::nullopt : std::optional(found->second);
}

void MeasuredPanel::draw(Session& session) {
  session.show(0);
  heading(summary_);
  legend(kErrorKeys);
  Box box = remaining();
  Row chosen = nullptr;
  {
    const Region plot("scatter", box.cut_top(box.height() * 0.58));
    const std::optional<size_t> place = place_of(session.op());
    chosen = draw_plot(place ? rows_[*place] : nullptr);
  }
  const Region table("table", box);
  if (const Row clicked = draw_table(session.op())) chosen = clicked;
  if (chosen != nullptr && chosen->op) session.select_op(*chosen->op);
}

}  // namespace tensim::viz
