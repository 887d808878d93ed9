#include "viz/viewer/compare_panel.h"

#include <fmt/format.h>

#include <cmath>

#include "viz/op_words.h"
#include "viz/viewer/panels.h"

namespace tensim::viz {
namespace {

constexpr std::array kSideColours = {kSky, kOrange};

}  // namespace

std::string change_text(const runtime::Estimate& before, const runtime::Estimate& after) {
  const std::string both = fmt::format("{} -> {}", duration_text(before.ns), duration_text(after.ns));
  if (too_close(before, after)) return both + ", too close to call";
  return fmt::format("{}, {} {}", both, share_text(std::abs(after.ns / before.ns - 1)),
                     after.ns < before.ns ? "less" : "more");
}

void ComparePanel::draw_side(Session& session, size_t side) {
  const Run& run = *runs_[side];
  const runtime::Profile& profile = run.profile;
  ImGui::PushID(static_cast<int>(side));
  ImGui::PushStyleColor(ImGuiCol_Text, ink(kSideColours.at(side)));
  if (ImGui::RadioButton(side == 0 ? "A" : "B", session.shown() == side)) session.show(side);
  ImGui::PopStyleColor();
  ImGui::SameLine();
  label(take(ImGui::GetFrameHeight()),
        fmt::format("{}: {} on {}, {}, {} trace. {} in {}, DRAM {}, L1 {}{}", run.name, duration_text(profile.total_ns),
                    profile.board.name, plan_text(profile), profile.traced ? "with" : "without",
                    duration_text(profile.kernel_ns), count_text(std::ssize(profile.ops), "kernel"),
                    size_text(profile.dram_peak), size_text(l1_peaks_.at(side)),
                    profile.pcc ? fmt::format(", PCC {:.4f}", *profile.pcc) : ""));
  const Box strip = take(1.6 * em());
  const Pointer mouse = view_.interact("strip", strip);
  const std::optional<size_t> op =
      draw_ops(run, view_, strip, mouse, session.shown() == side ? std::optional(session.op()) : std::nullopt);
  if (op && mouse.clicked) {
    session.show(side);
    session.select_op(*op);
  }
  ImGui::PopID();
}

void ComparePanel::draw_group(const analysis::DiffGroup& group) const {
  constexpr size_t kMostNamed = 8;
  const auto& [a, b] = group.sides;
  cell(group.source.name, kPath);
  for (size_t side = 0; side < group.sides.size(); ++side) {
    const analysis::DiffSide& own = group.sides.at(side);
    const Box time = next_cell();
    fill(time.across(time.left, time.left + time.width() * own.kernels.ns / most_ns_).inset(0, -1),
         kSideColours.at(side), 0, 0.35);
    label(time, own.ops.empty() ? "-" : duration_text(own.kernels.ns), kNumber);
    Box ops = next_cell();
    ops.cut_right(label(ops, own.memory, {kMuted, Align::Right, true}) + 4);
    label(ops, fmt::format("{}", fmt::join(std::span(own.ops).first(std::min(own.ops.size(), kMostNamed)), ", ")),
          {.small = true});
  }
  const analysis::Verdict verdict = analysis::verdict(a.kernels, b.kernels);
  const size_t faster = verdict == analysis::Verdict::FirstIsFaster ? 0 : 1;
  if (verdict == analysis::Verdict::TooClose) {
    cell("too close", {kMuted});
  } else {
    cell(fmt::format("{} by {}", faster == 0 ? "A" : "B", duration_text(std::abs(a.kernels.ns - b.kernels.ns))),
         {kSideColours.at(faster)});
  }
}

void ComparePanel::draw(Session& session) {
  if (session.runs().size() < 2) {
    say("There is one profile. `tensim view A B` opens two, and trying an override under Decisions makes a second.",
        kMuted);
    return;
  }
  if (runs_ != session.runs()) {
    runs_ = session.runs();
    diff_ = analysis::diff(runs_[0]->profile, runs_[1]->profile);
    l1_peaks_ = {runs_[0]->profile.l1_peak(), runs_[1]->profile.l1_peak()};
    view_ = TimeView(std::max(runs_[0]->profile.total_ns, runs_[1]->profile.total_ns));
    change_ = change_text(total_estimate(runs_[0]->profile), total_estimate(runs_[1]->profile));
    most_ns_ = 0;
    for (const auto& [source, sides] : diff_.groups)
      most_ns_ = std::max({most_ns_, sides[0].kernels.ns, sides[1].kernels.ns});
  }
  heading("A to B: " + change_);
  draw_side(session, 0);
  draw_side(session, 1);
  view_.draw_axis(take(em()));
  if (!ListView::begin(
          {{"Source, the greatest change first"}, {"A", 4.6}, {"A's ops"}, {"B", 4.6}, {"B's ops"}, {"Faster", 6}}))
    return;
  const std::optional<size_t> chosen = list_.rows(diff_.groups.size(), diff_.group_of.at(session.shown())[session.op()],
                                                  [&](size_t row) { draw_group(diff_.groups[row]); });
  if (!chosen) return;
  const auto& sides = diff_.groups[*chosen].sides;
  if (!sides.at(session.shown()).costliest) session.show(1 - session.shown());
  if (const std::optional<size_t> op = sides.at(session.shown()).costliest) session.select_op(*op);
}

}  // namespace tensim::viz
