#include "viz/viewer/grid_panel.h"

#include <fmt/format.h>

#include "runtime/profile/op_text.h"

namespace tensim::viz {
namespace {

const kernels::TensorSpec& tensor_of(const kernels::DeviceOp& op, size_t index) {
  return index < op.outputs.size() ? op.outputs[index] : op.inputs[index - op.outputs.size()];
}

void draw_player(Session& session) {
  if (ImGui::Button(session.playing ? "Pause" : "Play", point(3.6 * em(), 0))) session.playing = !session.playing;
  ImGui::SameLine();
  ImGui::PushStyleColor(ImGuiCol_Button, ink(session.moment ? kRaised : kAccent));
  if (ImGui::Button("Whole op")) std::tie(session.moment, session.playing) = std::pair(std::nullopt, false);
  ImGui::PopStyleColor();
  ImGui::SameLine();
  const Box bar = take(ImGui::GetFrameHeight());
  const Pointer mouse = pointer("scrub", bar);
  if (mouse.held)
    std::tie(session.moment, session.playing) =
        std::pair(std::clamp((mouse.at.x - bar.left) / bar.width(), 0.0, 1.0), false);
  fill(bar, kRaised, 4);
  const std::optional<int> step = session.step();
  if (!step) {
    label(bar, "Drag here to step through the op", {kMuted, Align::Centre});
    return;
  }
  const sim::Steps steps = session.timeline.result->steps;
  fill(bar.across(bar.left, bar.left + bar.width() * (*step + 1) / steps.count), kAccent, 4);
  label(bar,
        fmt::format("{} to {}", duration_text(session.to_ns(steps.length * *step)),
                    duration_text(session.to_ns(steps.length * (*step + 1)))),
        {kText, Align::Centre});
}

void draw_causes(const ChipState& state) {
  label(take(0.9 * em()), fmt::format("Where the time of {} goes", count_text(std::ssize(state.cores), "core")), kNote);
  Box rows = take(1.1 * em() * (kCauseKeys.size() + 1));
  const auto row = [&](Key key, double share) {
    Box box = rows.cut_top(1.1 * em());
    label(box.cut_right(2.6 * em()), share_text(std::max(share, 0.0)), kNumber);
    legend_entry(box, key);
  };
  double idle = 1;
  for (size_t cause = 0; cause < kCauseKeys.size(); ++cause) {
    row(kCauseKeys.at(cause), state.mean.at(cause));
    idle -= state.mean.at(cause);
  }
  row({kRaised, "Not started, or finished"}, idle);
}

void draw_shards(const Session& session, const ShownTensor& tensor) {
  if (!tensor.shards) {
    say(tensor.spec->in_dram() ? "Its pages are dealt out over the DRAM banks."
                               : "Its pages are dealt out over every core's L1.",
        kMuted);
    return;
  }
  const kernels::ShardGrid& shards = *tensor.shards;
  label(take(0.9 * em()), fmt::format("Its rows and columns, in {} x {} shards", shards.down(), shards.across()),
        kNote);
  const Box matrix = take(6 * em());
  const double width = matrix.width() / static_cast<double>(shards.across());
  const double height = matrix.height() / static_cast<double>(shards.down());
  for (int down = 0; down < shards.down(); ++down) {
    for (int across = 0; across < shards.across(); ++across) {
      const kernels::Shard& shard = shards.at(down, across);
      const Box box{matrix.left + across * width, matrix.top + down * height, matrix.left + (across + 1) * width,
                    matrix.top + (down + 1) * height};
      fill(box.inset(width > 6 ? 0.5 : 0, height > 6 ? 0.5 : 0),
           shard.core == session.core() && !tensor.spec->in_dram() ? kWhite : tensor.colour_of(shard));
    }
  }
  label(take(0.9 * em()), "The selected core's is white", kNote);
}

void draw_banks(const Session& session) {
  const sim::Timeline& timeline = *session.timeline.result;
  static constexpr std::array kKeys = {Key{kSky, "DRAM banks reading"}, Key{kOrange, "writing"}};
  legend(kKeys);
  Box chart = take(std::clamp(remaining().height() - 2, 2 * em(), 6 * em()));
  const double width = chart.width() / static_cast<double>(timeline.bank_reads.size());
  const Pointer mouse = pointer("banks", chart);
  for (size_t bank = 0; bank < timeline.bank_reads.size(); ++bank) {
    Box bar = chart.cut_left(width);
    const double reading = share(timeline.bank_reads[bank], session.step());
    const double writing = share(timeline.bank_writes[bank], session.step());
    if (mouse.over && bar.contains(mouse.at))
      tooltip(fmt::format("Bank {}: reading {}, writing {}", bank, share_text(reading), share_text(writing)));
    label(bar.cut_bottom(em()), std::to_string(bank), {kMuted, Align::Centre, true});
    bar = bar.inset(1, 0);
    const double height = bar.height();
    fill(bar, kRaised);
    fill(bar.cut_bottom(reading * height), kSky);
    fill(bar.cut_bottom(writing * height), kOrange);
  }
}

}  // namespace

void GridPanel::choose_tensor(const kernels::DeviceOp& op) {
  for (size_t index = 0; index < op.outputs.size() + op.inputs.size(); ++index) {
    const kernels::TensorSpec& tensor = tensor_of(op, index);
    const bool is_output = index < op.outputs.size();
    const std::string text =
        fmt::format("{} {}: {} {}", is_output ? "Output" : "Input", is_output ? index : index - op.outputs.size(),
                    runtime::shape_text(tensor), runtime::memory_text(tensor));
    const Box box = take(em());
    if (pointer(text.c_str(), box).clicked) tensor_ = index;
    fill(box.inset(0, -2), index == tensor_ ? kAccent : kRaised, 2);
    label(box.inset(4, 0), text, {.small = true});
  }
}

void GridPanel::draw_side(Session& session, const ShownTensor& tensor) {
  choose(session.colouring, {"Stalls", "Utilization", "L1", "Shards"});
  if (session.colouring == Colouring::Shards) {
    choose_tensor(session.simulation().spec);
    draw_shards(session, tensor);
  } else if (session.colouring == Colouring::L1) {
    ramp_legend("Cores: L1 that this op fills");
  } else if (session.colouring == Colouring::Utilization) {
    ramp_legend("Cores: time computing, or else issuing");
  } else if (state_) {
    draw_causes(*state_);
  }
  ImGui::Separator();
  choose(nocs, {"Both NoCs", "NoC0", "NoC1"});
  ramp_legend("Links and banks: time busy");
  label(take(0.9 * em()), "NoC0 points east and south, NoC1 back", kNote);
  ImGui::Separator();
  if (state_) draw_banks(session);
}

void GridPanel::draw(Session& session) {
  draw_player(session);
  if (timeline_ != session.timeline.result || step_ != session.step()) {
    timeline_ = session.timeline.result;
    step_ = session.step();
    state_ = timeline_ ? std::optional(ChipState(*timeline_, step_)) : std::nullopt;
  }
  const kernels::DeviceOp& op = session.simulation().spec;
  if (tensor_ >= op.outputs.size() + op.inputs.size()) tensor_ = 0;
  const ShownTensor tensor(tensor_of(op, tensor_));
  Box box = remaining();
  {
    const Region side("side", box.cut_right(16.5 * em()), true);
    draw_side(session, tensor);
  }
  box.cut_right(em());
  const Region plan("plan", box);
  draw_floor_plan(session, state_ ? &*state_ : nullptr, tensor, nocs);
}

}  // namespace tensim::viz
