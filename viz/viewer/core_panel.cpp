#include "viz/viewer/core_panel.h"

#include <fmt/format.h>

#include <cmath>

#include "viz/op_words.h"
#include "viz/viewer/core_time.h"
#include "viz/viewer/keys.h"

namespace tensim::viz {
namespace {

// The waits are in the order of sim::Waiting.
constexpr std::array kLaneKeys = {Key{kGreen, "Computing"},          Key{kBlue, "Issuing"},
                                  Key{kOrange, "Waiting for input"}, Key{kPink, "for room"},
                                  Key{kSky, "for transfers"},        Key{kYellow, "for another core"}};

}  // namespace

void CorePanel::index(const Session& session, const sim::CoreTimeline& core) {
  const sim::Timeline& timeline = *session.timeline.result;
  // Another core of the same op keeps the zoom.
  if (!timeline_ || timeline_->end != timeline.end) view_ = TimeView(session.to_ns(timeline.steps.end()));
  timeline_ = session.timeline.result;
  lanes_.clear();
  for (const int risc : kProcessorOrder) {
    const std::optional<sim::Lane>& lane = core.lanes.at(risc);
    if (!lane) continue;
    LaneRow& row = lanes_.emplace_back(LaneRow{risc});
    row.running.pulse(session.to_ns(lane->start), session.to_ns(lane->end));
    Cycles since = lane->start;
    for (const sim::Wait& wait : lane->waits) {
      row.busy.pulse(session.to_ns(since), session.to_ns(wait.start));
      row.waiting.at(static_cast<size_t>(wait.cause)).pulse(session.to_ns(wait.start), session.to_ns(wait.end));
      since = wait.end;
    }
    row.busy.pulse(session.to_ns(since), session.to_ns(lane->end));
  }
  buffers_.clear();
  for (const sim::BufferTimeline& buffer : core.buffers) {
    StepFunction& filled = buffers_.emplace_back();
    for (const sim::BufferLevel& level : buffer.levels)
      filled.set(session.to_ns(level.time),
                 static_cast<double>(level.filled) / static_cast<double>(std::max<int64_t>(buffer.pages, 1)));
  }
}

// Gives the words for what is pointed at.
std::string CorePanel::draw_lane(const Session& session, const LaneRow& row, Box names, Box chart,
                                 double pointed_ns) const {
  const sim::Lane& lane = *session.core_timeline(session.core())->lanes.at(row.risc);
  label(names.cut_right(2.6 * em()), share_text(busy_share(lane, {})), {kMuted, Align::Right, true});
  label(names, kProcessorNames.at(row.risc), {.small = true});
  std::vector<Band> bands = {{&row.busy, row.risc >= static_cast<int>(sim::Risc::Unpack) ? kGreen : kBlue}};
  for (size_t cause = 0; cause < row.waiting.size(); ++cause)
    bands.push_back({&row.waiting.at(cause), kLaneKeys.at(2 + cause).colour});
  fill(chart, kSurface);
  view_.draw_bands(chart, bands);

  if (row.running.at(pointed_ns) == 0) return "Not running";
  const auto next = std::ranges::upper_bound(lane.waits, pointed_ns, {},
                                             [&](const sim::Wait& wait) { return session.to_ns(wait.end); });
  if (next != lane.waits.end() && session.to_ns(next->start) <= pointed_ns)
    return fmt::format("{} {}: {}", kProcessorNames.at(row.risc), wait_text(lane, *next),
                       duration_text(session.to_ns(next->end - next->start)));
  const Cycles busy =
      (next == lane.waits.end() ? lane.end : next->start) - (next == lane.waits.begin() ? lane.start : (next - 1)->end);
  return fmt::format("{} is busy: {}", kProcessorNames.at(row.risc), duration_text(session.to_ns(busy)));
}

void CorePanel::zoom(const Session& session, double factor) {
  if (timeline_) view_.zoom(factor, session.moment.value_or(0) * session.to_ns(timeline_->steps.end()));
}

void CorePanel::draw(Session& session) {
  const double names_width = 10 * em();
  const Box title = remaining().cut_top(em());
  label(title, fmt::format("Core ({},{})", session.core().x, session.core().y));
  ImGui::Indent(names_width);
  legend(kLaneKeys);
  ImGui::Unindent(names_width);
  const sim::CoreTimeline* core = session.core_timeline(session.core());
  if (!session.timeline.fault.empty() || session.timeline.pending || core == nullptr || !core->detailed) {
    say(session.timeline.pending         ? "Simulating..."
        : session.timeline.fault.empty() ? "This core runs no kernel in this op."
                                         : session.timeline.fault,
        kMuted);
    return;
  }
  if (timeline_ != session.timeline.result) index(session, *core);
  if (const std::string note = recording_note(*timeline_, session.simulation()); !note.empty()) say(note, kOrange);

  Box chart = remaining();
  Box names = chart.cut_left(names_width);
  names.cut_right(0.4 * em());
  const Box area = chart;
  const Pointer mouse = view_.interact("lanes", area);
  const double pointed_ns = view_.time_at(area, mouse.at.x);
  view_.draw_axis(chart.cut_top(em()));
  label(names.cut_top(em()), "busy", {kMuted, Align::Right, true});
  const double unit = std::min(
      chart.height() / (1.4 * static_cast<double>(lanes_.size()) + static_cast<double>(buffers_.size())), 1.5 * em());
  const auto point_at = [&](Box row, const std::string& text) {
    if (mouse.over && row.contains(mouse.at)) tooltip(fmt::format("{}\nAt {}", text, duration_text(pointed_ns)));
  };
  for (const LaneRow& lane : lanes_) {
    const Box row = chart.cut_top(std::floor(1.4 * unit));
    point_at(row, draw_lane(session, lane, names.down(row.top, row.bottom), row.inset(0, 1), pointed_ns));
  }
  for (size_t index = 0; index < buffers_.size(); ++index) {
    const sim::BufferTimeline& buffer = core->buffers[index];
    const Box row = chart.cut_top(std::floor(unit));
    if (unit > 0.6 * em())
      label(names.down(row.top, row.bottom), fmt::format("{} [{}]", buffer.name, buffer.pages), kNote);
    fill(row.inset(0, 1), kSurface);
    view_.draw_bands(row.inset(0, 1), std::array{Band{&buffers_[index], kMuted}});
    point_at(row, fmt::format("Buffer '{}' holds {:.0f} of {} pages of {}", buffer.name,
                              buffers_[index].at(pointed_ns) * static_cast<double>(buffer.pages), buffer.pages,
                              size_text(buffer.page_size)));
  }

  const double length_ns = session.to_ns(timeline_->steps.length);
  if (mouse.clicked)
    std::tie(session.moment, session.playing) = std::pair(pointed_ns / session.to_ns(timeline_->steps.end()), false);
  if (const std::optional<int> step = session.step())
    fill(view_.part(area.down(area.top, chart.top), length_ns * *step, length_ns * (*step + 1), 2), kWhite, 0, 0.55);
}

}  // namespace tensim::viz
