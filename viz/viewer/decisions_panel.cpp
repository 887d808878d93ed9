#include "viz/viewer/decisions_panel.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/files.h"
#include "runtime/model/overrides_file.h"
#include "viz/viewer/compare_panel.h"
#include "viz/viewer/keys.h"

namespace tensim::viz {
namespace {

void section(std::string_view title) {
  take(0.3 * em());
  heading(title);
}

compiler::Override memory_pin(size_t memory) {
  return {.memory = memory == 0 ? kernels::BufferType::Dram : kernels::BufferType::L1,
          .sharding = static_cast<kernels::MemoryLayout>(std::max<size_t>(memory, 1) - 1)};
}

bool can_write(const compiler::PlacementDecision& placement, const compiler::Override& wanted) {
  return std::ranges::any_of(placement.memories, [&](const compiler::Override& pin) {
    return pin.memory == wanted.memory && pin.sharding == wanted.sharding;
  });
}

// An op's call and the copies around it.
runtime::Estimate time_of(const Run& run, const std::string& id) {
  runtime::Estimate sum;
  for (const runtime::ProfiledOp& op : run.profile.ops) {
    if (op.id == id) sum += op_estimate(run.profile, op);
  }
  return sum;
}

}  // namespace

void DecisionsPanel::find(const Session& session) {
  decisions_ = session.decisions.result;
  op_ = session.op();
  placement_ = nullptr;
  fusions_.clear();
  change_.clear();
  if (session.has_tried() && session.shown() == 1) {
    const std::string& id = session.launch().id;
    change_ =
        fmt::format("The model: {}\nThis op, with its copies: {}",
                    change_text(total_estimate(session.runs()[0]->profile), total_estimate(session.run().profile)),
                    change_text(time_of(*session.runs()[0], id), time_of(session.run(), id)));
  }
  if (!decisions_) return;
  for (const compiler::PlacementDecision& placement : decisions_->placements) {
    if (placement.id == session.launch().id) placement_ = &placement;
  }
  for (const compiler::FusionDecision& fusion : decisions_->fusions) {
    const auto is_same = [&](const auto* other) {
      return other->fusion == fusion.fusion && other->refusal == fusion.refusal;
    };
    if (runtime::concerns(fusion, session.launch().source) && std::ranges::none_of(fusions_, is_same))
      fusions_.push_back(&fusion);
  }
}

void DecisionsPanel::draw_fusions() const {
  if (fusions_.empty()) return;
  section("Fusions");
  for (const compiler::FusionDecision* fusion : fusions_) {
    const auto saving = std::ranges::find(decisions_->savings, fusion->fusion, &compiler::FusionSaving::fusion);
    if (!fusion->refusal.empty()) {
      say(fmt::format("{} was refused: {}", fusion->fusion, fusion->refusal), kMuted);
    } else if (saving != decisions_->savings.end()) {
      say(fmt::format("{} was made. Over the whole model it saves {}", fusion->fusion, duration_text(saving->ns)));
    } else {
      say(fusion->fusion + " was made");
    }
  }
}

void DecisionsPanel::draw_choices(Session& session) const {
  constexpr size_t kMostShown = 10;
  if (placement_ == nullptr) {
    say(session.decisions.pending ? "Compiling the model again, to find what else was weighed..."
                                  : session.decisions.fault,
        kMuted);
    return;
  }
  if (!placement_->remark.empty()) say("This op is " + placement_->remark + ".", kMuted);
  const std::span others = std::span(placement_->runners_up).first(std::min(placement_->runners_up.size(), kMostShown));
  const double slowest = std::max(placement_->chosen.with_moves_ns, others.empty() ? 0 : others.back().with_moves_ns);
  const auto row = [&](Box box, const std::string& kernel, const std::string& all, const std::string& text,
                       Colour colour) {
    box.cut_left(4.5 * em());
    label(box.cut_left(4.5 * em()), kernel, {colour, Align::Right});
    label(box.cut_left(13 * em()).inset(0.8 * em(), 0), all, {colour, Align::Right});
    label(box, text, {colour});
  };
  row(take(em()), "Kernel", "With dispatch and copies", "Input -> output, and config", kMuted);
  const auto add = [&](const compiler::Alternative& choice, bool chosen) {
    const Box box = remaining().cut_top(ImGui::GetFrameHeight());
    const double left = box.left + 9.8 * em();
    fill(box.across(left, left + 11.6 * em() * choice.with_moves_ns / slowest).inset(0, 2), chosen ? kGreen : kSky, 0,
         0.35);
    row(box, duration_text(choice.kernel_ns), duration_text(choice.with_moves_ns), choice.text, kText);
    if (chosen) label(take(box.height()), "Chosen", {kGreen});
    ImGui::PushID(&choice);
    if (!chosen && ImGui::Button("Try", point(3.4 * em(), 0))) session.try_pin(choice.pin);
    ImGui::PopID();
  };
  add(placement_->chosen, true);
  for (const compiler::Alternative& other : others) add(other, false);
  if (!others.empty()) return;
  say(session.run().profile.options.level < 2 ? "Only level 2 weighs other placements."
                                              : "No other choice could have been faster, so none was simulated.",
      kMuted);
}

void DecisionsPanel::try_memory(Session& session, size_t memory) { session.try_pin(memory_pin(memory)); }

void DecisionsPanel::save(const Session& session) {
  const std::string path = path_.data();
  const std::vector<compiler::Override>& overrides = session.run().profile.options.overrides;
  if (overrides.empty()) return;
  std::error_code unknown;
  if (std::exchange(may_replace_, path) != path && std::filesystem::exists(path, unknown)) {
    saved_ = path + " exists. Save again to replace it.";
    return;
  }
  try {
    OutputFile(path).write(runtime::serialize(overrides));
    saved_ = "Saved. Run with --overrides " + path;
  } catch (const Error& error) {
    saved_ = error.what();
  }
}

void DecisionsPanel::draw_overrides(Session& session) {
  constexpr size_t kMostShown = 8;
  const std::vector<compiler::Override>& overrides = session.run().profile.options.overrides;
  if (overrides.empty()) return;
  section("Overrides");
  if (overrides.size() > kMostShown) say(fmt::format("{} earlier ones, and:", overrides.size() - kMostShown), kMuted);
  for (const compiler::Override& pin : std::span(overrides).last(std::min(overrides.size(), kMostShown)))
    say(runtime::override_text(pin), kMuted);
  ImGui::SetNextItemWidth(20 * em());
  ImGui::InputText("##path", path_.data(), path_.size());
  ImGui::SameLine();
  if (ImGui::Button("Save")) save(session);
  ImGui::SameLine();
  if (session.has_tried() && ImGui::Button("Undo all")) session.undo_pins();
  ImGui::SameLine();
  say(saved_);
}

void DecisionsPanel::draw(Session& session) {
  if (std::exchange(run_, session.shared_run()) != session.shared_run()) {
    saved_.clear();
    find(session);
  } else if (decisions_ != session.decisions.result || op_ != session.op()) {
    find(session);
  }
  if (!run_->profile.graph) {
    say("This profile holds no graph to compile again. That is so for a device's rows, and a model with graph breaks.",
        kMuted);
    return;
  }
  const Region all("decisions", remaining(), true);
  heading(session.launch().id);
  ImGui::AlignTextToFramePadding();
  say("Try its result in");
  for (size_t memory = 0; memory < kMemoryKeys.size(); ++memory) {
    ImGui::SameLine();
    ImGui::BeginDisabled(placement_ == nullptr || !can_write(*placement_, memory_pin(memory)));
    if (ImGui::Button(kMemoryKeys.at(memory).text)) try_memory(session, memory);
    ImGui::EndDisabled();
  }
  if (session.is_trying()) say("Compiling and simulating...", kYellow);
  if (!session.pin_fault.empty()) say(session.pin_fault, kOrange);
  if (!change_.empty() && !session.is_trying()) say(change_, kSky);
  section("Placements");
  draw_choices(session);
  draw_fusions();
  draw_overrides(session);
}

}  // namespace tensim::viz
