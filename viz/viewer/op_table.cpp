#include "viz/viewer/op_table.h"

#include <fmt/format.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <map>

#include "viz/op_words.h"
#include "viz/viewer/keys.h"

namespace tensim::viz {

void OpTable::list(const ImGuiTableColumnSortSpecs& order) {
  const runtime::Profile& profile = run_->profile;
  const std::string wanted = boost::to_lower_copy(std::string(search_.data()));
  std::vector<std::string> titles;
  titles.reserve(profile.simulations.size());
  for (const runtime::Simulation& simulation : profile.simulations) titles.push_back(op_title(simulation));

  std::map<std::pair<size_t, std::optional<std::string>>, Row> rows;
  std::vector<const Row*> row_of(profile.ops.size());
  for (size_t op = 0; op < profile.ops.size(); ++op) {
    const runtime::ProfiledOp& launch = profile.ops[op];
    const auto text = [&] {
      return fmt::format("{} {} {} {}", titles[launch.simulation], launch.source.name, launch.source.location,
                         to_string(launch.bound));
    };
    if (!wanted.empty() && boost::to_lower_copy(text()).find(wanted) == std::string::npos) continue;
    Row& row = rows.try_emplace({added_up_ ? launch.simulation : op, launch.approximation}, Row{op}).first->second;
    ++row.calls;
    row.ns += run_->simulation(op).kernel_ns;
    row_of[op] = &row;
  }

  const auto key = [&](const Row& row) -> std::pair<std::string_view, double> {
    const runtime::ProfiledOp& launch = profile.ops[row.op];
    const std::array<std::pair<std::string_view, double>, 6> keys = {{{"", row.op},
                                                                      {titles[launch.simulation], 0},
                                                                      {launch.source.name, 0},
                                                                      {"", row.calls},
                                                                      {"", row.ns},
                                                                      {to_string(launch.bound), 0}}};
    return keys.at(order.ColumnIndex);
  };
  rows_.clear();
  for (const auto& [group, row] : rows) rows_.push_back(row);
  std::ranges::sort(rows_, [&](const Row& a, const Row& b) {
    return key(a) == key(b) ? a.op < b.op : (key(a) < key(b)) == (order.SortDirection == ImGuiSortDirection_Ascending);
  });
  row_of_.assign(profile.ops.size(), std::nullopt);
  for (size_t place = 0; place < rows_.size(); ++place) row_of_[rows_[place].op] = place;
  for (size_t op = 0; op < profile.ops.size(); ++op) {
    if (row_of[op] != nullptr) row_of_[op] = row_of_[row_of[op]->op];
  }
  most_ns_ = rows_.empty() ? 0 : std::ranges::max(rows_, {}, &Row::ns).ns;
}

void OpTable::draw_row(const Row& row) const {
  const runtime::ProfiledOp& op = run_->profile.ops[row.op];
  cell(std::to_string(row.op), {kMuted, Align::Right});
  cell((op.approximation ? "~ " : "") + op_title(run_->simulation(row.op)));
  cell(op.source.name, {.colour = kMuted, .cut = Cut::Start});
  cell(count_text(row.calls), kNumber);
  Box time = next_cell();
  fill(time.across(time.left, time.left + time.width() * row.ns / most_ns_).inset(0, -1), colour_of(op.bound), 0, 0.3);
  label(time.cut_right(2.4 * em()), share_text(row.ns / run_->profile.kernel_ns), {kMuted, Align::Right});
  label(time, duration_text(row.ns), kNumber);
  cell(to_string(op.bound), {colour_of(op.bound)});
}

void OpTable::draw(Session& session) {
  bool stale = std::exchange(run_, session.shared_run()) != session.shared_run();
  if (std::exchange(focus_search_, false)) ImGui::SetKeyboardFocusHere();
  ImGui::SetNextItemWidth(-11.5 * em());
  stale |= ImGui::InputTextWithHint("##search", "Search ops  ( / )", search_.data(), search_.size());
  const bool entered = ImGui::IsItemDeactivated() && ImGui::IsKeyPressed(ImGui::GetKeyIndex(ImGuiKey_Enter));
  ImGui::SameLine();
  stale |= ImGui::Checkbox("Add up identical calls", &added_up_);
  constexpr ImGuiTableColumnFlags kMostFirst = ImGuiTableColumnFlags_PreferSortDescending;
  if (!ListView::begin({{"#", 2},
                        {"Op"},
                        {"Source"},
                        {"Calls", 2.9, kMostFirst},
                        {"Time", 6.2, kMostFirst | ImGuiTableColumnFlags_DefaultSort},
                        {"Bound", 3.4}},
                       true)) {
    run_.reset();
    return;
  }
  ImGuiTableSortSpecs& order = *ImGui::TableGetSortSpecs();
  if (std::exchange(order.SpecsDirty, false) || stale) list(order.Specs[0]);
  std::optional<size_t> chosen =
      list_.rows(rows_.size(), row_of_[session.op()], [&](size_t row) { draw_row(rows_[row]); });
  if (entered && !rows_.empty()) chosen = 0;
  if (chosen) session.select_op(rows_[*chosen].op);
}

void OpTable::step(Session& session, int rows) const {
  if (rows_.empty() || run_ != session.shared_run()) return;
  const std::optional<size_t> row = row_of_[session.op()];
  session.select_op(
      rows_[row ? std::clamp<int64_t>(static_cast<int64_t>(*row) + rows, 0, std::ssize(rows_) - 1) : 0].op);
}

}  // namespace tensim::viz
