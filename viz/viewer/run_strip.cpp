// The whole run on one line.
#include "viz/viewer/keys.h"
#include "viz/viewer/panels.h"

namespace tensim::viz {

std::optional<size_t> draw_ops(const Run& run, const TimeView& view, Box box, const Pointer& mouse,
                               std::optional<size_t> selected) {
  fill(view.part(box, 0, run.profile.total_ns), kRule);
  std::vector<Band> bands;
  bands.reserve(run.running.size());
  for (size_t bound = 0; bound < run.running.size(); ++bound)
    bands.push_back({&run.running.at(bound), kBoundKeys.at(bound).colour});
  view.draw_bands(box, bands);
  // Only the ops that are wide enough get a name, so they are found by stepping along the pixels.
  for (double x = box.left; x < box.right;) {
    const size_t op = run.op_at(view.time_at(box, x));
    const Box own = view.part(box, run.start_ns(op), run.end_ns(op));
    if (own.right > x) label(own.inset(3, 0), run.simulation(op).name, {kBackground, Align::Left, true});
    if (own.right > x && own.width() > 4) fill(own.across(own.right - 1, own.right), kBackground);
    x = std::max(x, own.right) + 2;
  }
  if (selected) {
    const Box own = view.part(box, run.start_ns(*selected), run.end_ns(*selected), 2);
    if (own.width() > 0) outline(own.inset(-1, -2), kWhite);
  }
  if (!mouse.over || !box.contains(mouse.at)) return std::nullopt;
  const size_t op = run.op_at(view.time_at(box, mouse.at.x));
  tooltip(run.describe(op));
  return op;
}

void draw_run_strip(Session& session) {
  const Box axis = take(0.9 * em());
  const Box strip = take(1.6 * em());
  const Pointer mouse = session.run_view.interact("run", strip.down(axis.top, strip.bottom));
  session.run_view.draw_axis(axis);
  const std::optional<size_t> op = draw_ops(session.run(), session.run_view, strip, mouse, session.op());
  if (op && mouse.clicked) session.select_op(*op);
  std::vector<Key> keys(kBoundKeys.begin(), kBoundKeys.end());
  keys.push_back({kRule, "Gap before a kernel"});
  label(remaining().cut_top(em()), "Wheel to zoom, drag to pan, double-click for all", {kMuted, Align::Right, true});
  legend(keys);
}

}  // namespace tensim::viz
