// The model's chips and the links between them, during the selected op and over the whole run.
#include <fmt/format.h>

#include "viz/op_words.h"
#include "viz/viewer/keys.h"
#include "viz/viewer/panels.h"

namespace tensim::viz {
namespace {

// Each chip has a square, whose rim holds half of each of its links.
struct Layout {
  Box box;
  MeshShape mesh;
  double pitch;

  Layout(Box room, MeshShape mesh)
      : box(room), mesh(mesh), pitch(std::min({room.width() / mesh.columns, room.height() / mesh.rows, 9 * em()})) {}

  [[nodiscard]] Box chip(int index) const {
    const double left = box.left + mesh.position(index, 1) * pitch;
    const double top = box.top + mesh.position(index, 0) * pitch;
    return Box{left, top, left + pitch, top + pitch}.inset(0.2 * pitch, 0.2 * pitch);
  }

  // Traffic keeps to the right. A link that closes a ring ends at the mesh's edge.
  [[nodiscard]] Box link(int index, int axis, bool forward, bool closes) const {
    const Box from = chip(index);
    const double length = (closes ? 0.2 : 0.4) * pitch;
    const double side = (forward == (axis == 1) ? 0.075 : -0.075) * pitch;
    const double half = 0.05 * pitch;
    if (axis == 1) {
      const double start = forward ? from.right : from.left - length;
      return {start, from.middle() + side - half, start + length, from.middle() + side + half};
    }
    const double start = forward ? from.bottom : from.top - length;
    const double centre = (from.left + from.right) / 2 + side;
    return {centre - half, start, centre + half, start + length};
  }
};

void draw_arrow(Box box, int axis, bool forward, Colour colour) {
  box = box.inset(axis == 1 ? 2 : 0, axis == 1 ? 0 : 2);
  const double head = std::min(box.width(), box.height());
  const Box tip = axis == 1 ? forward ? box.cut_right(head) : box.cut_left(head)
                  : forward ? box.cut_bottom(head)
                            : box.cut_top(head);
  fill(box.inset(axis == 1 ? 0 : head / 5, axis == 1 ? head / 5 : 0), colour);
  const auto at = [&](double along, double across) {
    along = forward ? along : 1 - along;
    return point(tip.left + head * (axis == 1 ? along : across), tip.top + head * (axis == 1 ? across : along));
  };
  ImGui::GetWindowDrawList()->AddTriangleFilled(at(0, -0.1), at(1, 0.5), at(0, 1.1), ink(colour));
}

void draw_links(const MeshLoad& load, const Layout& layout, int chip, const Pointer& mouse) {
  for (const int axis : {0, 1}) {
    for (const bool forward : {false, true}) {
      const int size = load.mesh.size(axis);
      const int place = load.mesh.position(chip, axis);
      const bool closes = place == (forward ? size - 1 : 0);
      if (closes && !load.rings.at(axis)) continue;
      const double ns = load.chips[chip].sending_ns.at(axis).at(forward ? 1 : 0);
      const Box box = layout.link(chip, axis, forward, closes);
      draw_arrow(box, axis, forward, ns > 0 ? ramp(ns / load.span_ns) : kRule);
      if (!mouse.over || !box.contains(mouse.at)) continue;
      const int other = chip + ((place + (forward ? 1 : size - 1)) % size - place) * load.mesh.stride(axis);
      tooltip(fmt::format("Chip {} to chip {}: sends for {}, {} of the time", chip, other, duration_text(ns),
                          share_text(ns / load.span_ns)));
    }
  }
}

void draw_load(Session& session, const MeshLoad& load, const std::string& title, const char* id, Box box) {
  label(box.cut_top(1.4 * em()), title);
  const Layout layout(box, load.mesh);
  const Pointer mouse = pointer(id, box);
  for (int chip = 0; chip < load.mesh.chips(); ++chip) {
    draw_links(load, layout, chip, mouse);
    const Box square = layout.chip(chip);
    const std::string time = duration_text(load.chips[chip].kernel_ns);
    const bool has_room = square.width() > 3.2 * em();
    fill(square, chip == session.chip() ? kAccent : kRaised, 4);
    if (chip == session.chip()) outline(square, kWhite, 4);
    label(has_room ? square.down(square.middle() - em(), square.middle()) : square, std::to_string(chip),
          {kText, Align::Centre, !has_room});
    if (has_room) label(square.down(square.middle(), square.middle() + em()), time, {kMuted, Align::Centre, true});
    if (!mouse.over || !square.contains(mouse.at)) continue;
    tooltip(fmt::format("Chip {} runs kernels for {}. Click to open it", chip, time));
    if (!mouse.clicked) continue;
    session.select_chip(chip);
    session.panel = Panel::Chip;
  }
}

}  // namespace

void draw_mesh(Session& session) {
  const Run& run = session.run();
  const runtime::Profile& profile = run.profile;
  if (profile.mesh.chips() == 1) {
    say("This model runs on one chip. --mesh spreads it over several.", kMuted);
    return;
  }
  say(fmt::format("{} chips. Kernels compute for {}, and communicate for {}. Each chip's DRAM peaks at {} of {}.",
                  to_string(profile.mesh), duration_text(profile.kernel_ns - profile.communication_ns()),
                  duration_text(profile.communication_ns()), size_text(profile.dram_peak),
                  size_text(profile.board.dram_size)));
  {
    const Region region("legend", take(2.8 * em()).cut_left(16.5 * em()));
    ramp_legend("Ethernet links: time sending");
  }
  Box box = remaining();
  const bool is_wide = profile.mesh.columns * box.height() > profile.mesh.rows * box.width();
  const Box first = is_wide ? box.cut_top(box.height() / 2) : box.cut_left(box.width() / 2);
  draw_load(session, load_of(profile, session.simulation()), "During " + op_title(session.simulation()), "op", first);
  draw_load(session, run.mesh_load, "Over the whole run", "run", box);
}

}  // namespace tensim::viz
