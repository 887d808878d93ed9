#include "viz/viewer/graph_panel.h"

#include <fmt/format.h>

#include <cmath>

#include "runtime/profile/op_text.h"
#include "viz/op_words.h"
#include "viz/viewer/keys.h"

namespace tensim::viz {
namespace {

constexpr size_t kModuleColumns = 4;

double row_height() { return std::round(1.6 * em()); }
double lane_width() { return 0.9 * em(); }

// The last column holds the rest of a long path.
std::string name_at(const std::vector<std::string>& path, size_t level) {
  if (level >= path.size()) return "";
  return level + 1 < kModuleColumns ? path[level] : fmt::format("{}", fmt::join(std::span(path).subspan(level), "."));
}

// Gives its width.
double chip(Box box, const std::string& text, Colour colour) {
  const double width = small_font()->CalcTextSizeA(small_font()->FontSize, FLT_MAX, 0, text.c_str()).x + 0.7 * em();
  if (width > box.width()) return 0;
  const Box own = box.cut_left(width).inset(0, 0.25 * em());
  fill(own, colour, 4, 0.22);
  label(own, text, {colour, Align::Centre, true});
  return width + 3;
}

}  // namespace

void GraphPanel::draw_modules(Box column, double edge, size_t level, size_t first, size_t end) const {
  const auto is_innermost = [&](size_t node) { return graph_->nodes[node].path.size() <= level + 1; };
  const auto same_module = [&](size_t a, size_t b) {
    if (is_innermost(a) != is_innermost(b)) return false;
    for (size_t each = 0; each <= level; ++each) {
      if (name_at(graph_->nodes[a].path, each) != name_at(graph_->nodes[b].path, each)) return false;
    }
    return true;
  };
  for (size_t row = first; row < end;) {
    const size_t start = row;
    while (row < end && same_module(start, row)) ++row;
    const Box band = column.cut_top(static_cast<double>(row - start) * row_height())
                         .across(column.left, is_innermost(start) ? edge : column.right)
                         .inset(1, 1);
    const std::string name = name_at(graph_->nodes[start].path, level);
    if (name.empty()) continue;
    fill(band, is_innermost(start) ? kSurface : kRaised, 3);
    label(band.down(band.top, band.top + row_height() - 2).inset(4, 0), name, {.small = true, .cut = Cut::Start});
  }
}

void GraphPanel::draw_edges(const OpGraph::Node& node, Box rails) const {
  const auto x_of = [&](size_t lane) { return rails.left + (static_cast<double>(lane) + 0.5) * lane_width(); };
  const auto colour = [&](size_t op) { return colour_of(run_->simulation(op).spec.outputs[0].memory); };
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const ImVec2 centre = point(x_of(node.lane), rails.middle());
  const auto join = [&](ImVec2 edge, size_t op) {
    list.AddBezierQuadratic(edge, point(edge.x, centre.y), centre, ink(colour(op)), em() / 8);
  };
  for (const auto& [lane, op] : node.passing)
    fill({x_of(lane) - em() / 16, rails.top, x_of(lane) + em() / 16, rails.bottom}, colour(op));
  for (const auto& [lane, op] : node.inputs) join(point(x_of(lane), rails.top), op);
  if (node.is_read) join(point(centre.x, rails.bottom), node.last);
  list.AddCircleFilled(centre, 0.28 * em(), ink(colour(node.last)));
}

void GraphPanel::draw_node(const OpGraph::Node& node, Box row) const {
  const kernels::TensorSpec& result = run_->simulation(node.last).spec.outputs[0];
  Box time = row.cut_right(6 * em()).inset(0.3 * em(), 0.25 * em());
  fill(time.across(time.left, time.left + time.width() * node.ns / graph_->most_ns),
       colour_of(run_->profile.ops[node.costliest].bound), 0, 0.35);
  label(time, duration_text(node.ns), kNumber);

  Box tensor = row.cut_right(std::min(15 * em(), row.width() * 0.45));
  label(
      tensor.cut_left(tensor.width() / 2).inset(4, 0),
      runtime::shape_text(result) + (result.dtype == kernels::DataType::BFloat16 ? "" : " " + to_string(result.dtype)),
      {kMuted, Align::Right, true});
  chip(tensor, to_string(result.memory) + (result.tiled() ? "" : ", rows"), colour_of(result.memory));

  const std::string title = op_title(run_->simulation(node.costliest));
  row.cut_left(
      label(row, node.first == node.last ? title : fmt::format("{} and {} more", title, node.last - node.first)) +
      0.5 * em());
  for (const std::string& fusion : node.fusions) row.cut_left(chip(row, printable(fusion), kOrange));
}

void GraphPanel::draw(Session& session) {
  bool stale = std::exchange(run_, session.shared_run()) != session.shared_run();
  const auto levels = static_cast<int>(std::min(graph_ ? graph_->deepest : 0, kModuleColumns));
  ImGui::SetNextItemWidth(11 * em());
  stale |= ImGui::SliderInt("##folded", &folded_, 0, levels, folded_ == 0 ? "Every op" : "Modules folded: %d",
                            ImGuiSliderFlags_AlwaysClamp);
  if (stale) {
    graph_.emplace(*run_, folded_ == 0 ? std::nullopt : std::optional<size_t>(std::max(levels + 1 - folded_, 1)));
    followed_.reset();
  }
  ImGui::SameLine();
  std::vector<Key> keys(kMemoryKeys.begin(), kMemoryKeys.end());
  keys.push_back({kOrange, "Made by this fusion"});
  legend(keys);

  const Region rows("rows", remaining(), true);
  const size_t selected = graph_->node_of(session.op());
  const double offset = static_cast<double>(selected) * row_height() - ImGui::GetScrollY();
  const double height = ImGui::GetWindowHeight();
  const Box all = take(static_cast<double>(graph_->nodes.size()) * row_height());
  if (followed_ != selected && (offset < 0 || offset > height - row_height()))
    ImGui::SetScrollY(static_cast<double>(selected) * row_height() - height / 3);
  followed_ = selected;

  const size_t first =
      std::min(static_cast<size_t>(std::ceil(ImGui::GetScrollY() / row_height())), graph_->nodes.size());
  const size_t end = std::min(first + static_cast<size_t>(height / row_height()) + 1, graph_->nodes.size());
  Box area = all.down(ImGui::GetWindowPos().y, ImGui::GetWindowPos().y + height);
  const Pointer mouse = pointer("nodes", area.down(area.top, std::min(area.bottom, all.bottom)));
  const size_t columns = std::min(graph_->deepest, kModuleColumns);
  const double width = 0.07 * all.width();
  Box modules = area.cut_left(width * static_cast<double>(columns + 1));
  for (size_t level = 0; level < columns; ++level)
    draw_modules(level + 1 < columns ? modules.cut_left(width) : modules, modules.right, level, first, end);
  for (size_t index = first; index < end; ++index) {
    const OpGraph::Node& node = graph_->nodes[index];
    Box row = area.cut_top(row_height());
    const bool pointed = mouse.over && row.contains(mouse.at);
    if (index == selected || pointed) fill(row, index == selected ? kAccent : kSurface, 3);
    draw_edges(node, row.cut_left(static_cast<double>(graph_->lanes) * lane_width() + 0.4 * em()));
    draw_node(node, row);
    if (pointed) tooltip(run_->describe(node.costliest));
    if (pointed && mouse.clicked) session.select_op(node.costliest);
  }
}

}  // namespace tensim::viz
