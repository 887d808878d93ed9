#include "viz/viewer/viewer.h"

#include <fmt/format.h>

#include <cmath>

#include "viz/op_words.h"
#include "viz/viewer/panels.h"

namespace tensim::viz {
namespace {

// A bar between two parts. It gives how far it was dragged.
ImVec2 splitter(const char* id, Box box) {
  const Pointer mouse = pointer(id, box);
  const bool upright = box.height() > box.width();
  if (mouse.over || mouse.held) ImGui::SetMouseCursor(upright ? ImGuiMouseCursor_ResizeEW : ImGuiMouseCursor_ResizeNS);
  fill(upright ? box.inset(box.width() / 2 - 0.5, 0) : box.inset(0, box.height() / 2 - 0.5),
       mouse.over || mouse.held ? kSky : kRaised);
  return mouse.held ? ImGui::GetIO().MouseDelta : ImVec2();
}

std::string host_ops_text(const std::vector<compiler::HostOp>& ops) {
  constexpr size_t kMostListed = 12;
  std::string text;
  for (const compiler::HostOp& op : std::span(ops).first(std::min(ops.size(), kMostListed)))
    text += fmt::format("{} in {}\n", printable(op.ttnn_op), printable(op.source.name));
  return ops.size() > kMostListed ? text + fmt::format("and {} more", ops.size() - kMostListed) : text;
}

}  // namespace

Viewer::Viewer(ViewRequest request) : session(std::move(request)) {
  if (session.comparison) measured_.emplace(*session.comparison);
}

std::string Viewer::title() const {
  const Run& run = session.run();
  std::string text = fmt::format("{} on {}: {} - op {} {}, core ({},{})", run.name, run.profile.board.name,
                                 duration_text(run.profile.total_ns), session.op(), op_title(session.simulation()),
                                 session.core().x, session.core().y);
  if (run.profile.mesh.chips() > 1) text += fmt::format(" of chip {}", session.chip());
  if (const std::optional<int> step = session.step(); step && !session.playing)
    text += ", at " + duration_text(session.to_ns(session.timeline.result->steps.length * *step));
  return shorten(printable(text), 300, Cut::Start) + (session.busy() ? " - working - tensim" : " - tensim");
}

void Viewer::draw_header() {
  const runtime::Profile& profile = session.run().profile;
  Box box = take(1.5 * em());
  const Box help = box.cut_right(4.5 * em());
  fill(help, kRaised, 4);
  label(help, "Keys  F1", {kText, Align::Centre, true});
  if (pointer("help", help).clicked) wants_help_ = !wants_help_;
  box.cut_right(em());
  if (!profile.host_ops.empty()) {
    const std::string text = count_text(std::ssize(profile.host_ops), "op") + " on the host, not timed";
    if (pointer("host", box.cut_right(label(box, text, {kOrange, Align::Right}) + em())).over)
      tooltip(host_ops_text(profile.host_ops));
  }
  ImGui::PushFont(heading_font());
  box.cut_left(label(box, fmt::format("{} on {}: {}", shorten(printable(profile.model), 60), profile.board.name,
                                      duration_text(profile.total_ns))) +
               em());
  ImGui::PopFont();
  const bool is_compiled = !session.comparison || !session.comparison->model.empty();
  const std::string options =
      fmt::format("It is {}, {} trace", plan_text(profile), profile.traced ? "with" : "without");
  label(box,
        fmt::format("Likely {}. {}{} in {}, and {} in gaps. {}", session.run().total_range,
                    session.runs().size() > 1 ? session.run().name + ". " : "", duration_text(profile.kernel_ns),
                    count_text(std::ssize(profile.ops), "kernel"), duration_text(profile.total_ns - profile.kernel_ns),
                    is_compiled ? options : "The file's rows, simulated"),
        {kMuted});

  if (!wants_help_) return;
  const ImVec2 size = ImGui::GetIO().DisplaySize;
  ImGui::SetNextWindowPos(point(size.x / 2, size.y / 2), ImGuiCond_Always, point(0.5, 0.5));
  ImGui::PushStyleColor(ImGuiCol_WindowBg, ink(kRaised));
  ImGui::Begin("Keys", &wants_help_, ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoCollapse);
  for (const Shortcut& shortcut : shortcuts()) {
    ImGui::TextUnformatted(fmt::format("{}", fmt::join(shortcut.keys, "  ")).c_str());
    ImGui::SameLine(19 * em());
    ImGui::TextUnformatted(shortcut.meaning);
  }
  ImGui::End();
  ImGui::PopStyleColor();
}

void Viewer::draw_chip() {
  Box box = remaining();
  const double height = box.height();
  Box lower = box.cut_bottom(std::round(core_share_ * height));
  core_share_ = std::clamp(core_share_ - splitter("core", box.cut_bottom(0.6 * em())).y / height, 0.1, 0.8);
  {
    const Region region("grid", box);
    grid_.draw(session);
  }
  {
    const Region region("l1", lower.cut_right(16.5 * em()));
    draw_l1_map(session);
  }
  lower.cut_right(em());
  const Region region("lanes", lower);
  core_.draw(session);
}

void Viewer::draw_tabs() {
  if (measured_) {
    choose(session.panel, {"Chip", "Graph", "Memory", "Roofline", "Decisions", "Compare", "Mesh", "Measured"});
  } else {
    choose(session.panel, {"Chip", "Graph", "Memory", "Roofline", "Decisions", "Compare", "Mesh"});
  }
  if (const MeshShape mesh = session.run().profile.mesh; mesh.chips() > 1) {
    ImGui::SameLine();
    say(fmt::format(" Chip {} of {}", session.chip(), to_string(mesh)), kMuted);
  }
  ImGui::Separator();
}

void Viewer::draw_panel() {
  const Panel panel = session.panel;
  if (!session.run().board && (panel == Panel::Chip || panel == Panel::Memory || panel == Panel::Roofline)) {
    say(session.run().board_fault, kOrange);
    return;
  }
  const Region region(kPanelWords.at(static_cast<size_t>(panel)), remaining());
  switch (panel) {
    case Panel::Chip: draw_chip(); break;
    case Panel::Graph: graph_.draw(session); break;
    case Panel::Memory: draw_memory(session); break;
    case Panel::Roofline: draw_roofline(session); break;
    case Panel::Decisions: decisions_.draw(session); break;
    case Panel::Compare: compare_.draw(session); break;
    case Panel::Mesh: draw_mesh(session); break;
    case Panel::Measured:
      measured_ ? measured_->draw(session) : say("`tensim compare FILE --view` sets a device's times here.", kMuted);
      break;
  }
}

void Viewer::draw() {
  session.update(std::min(ImGui::GetIO().DeltaTime, 0.25F));
  ImGui::SetNextWindowPos({});
  ImGui::SetNextWindowSize(ImGui::GetIO().DisplaySize);
  ImGui::Begin("tensim", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoScrollWithMouse |
                   ImGuiWindowFlags_NoBringToFrontOnFocus);
  draw_header();
  draw_run_strip(session);
  Box box = remaining();
  const double width = box.width();
  {
    const Region region("table", box.cut_left(std::round(table_share_ * width)));
    table_.draw(session);
  }
  table_share_ = std::clamp(table_share_ + splitter("table width", box.cut_left(em())).x / width, 0.1, 0.7);
  {
    const Region region("summary", box.cut_top(std::round(4.4 * em())));
    draw_op_summary(session);
  }
  box.cut_top(std::round(0.4 * em()));
  {
    const Region region("panel", box);
    draw_tabs();
    draw_panel();
  }
  ImGui::End();
}

}  // namespace tensim::viz
