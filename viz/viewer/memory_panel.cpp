// L1 by address across the whole run.
#include <fmt/format.h>

#include "viz/viewer/keys.h"
#include "viz/viewer/panels.h"

namespace tensim::viz {
namespace {

struct Chart {
  Box box;
  Bytes l1_size;

  [[nodiscard]] double y_of(Bytes address) const {
    return box.bottom -
           box.height() * std::min(static_cast<double>(address.count) / static_cast<double>(l1_size.count), 1.0);
  }
  [[nodiscard]] Box block(Box column, Bytes address, Bytes size) const {
    return column.down(y_of(address + size), y_of(address));
  }
};

void draw_column(const Run& run, size_t op, const Chart& chart, Box column) {
  fill(chart.block(column, run.board->l1_reserved, run.l1_own(op)), kBufferColour);
  for (const size_t index : run.held[op]) {
    const runtime::HeldTensor& tensor = run.profile.l1_tensors[index];
    fill(chart.block(column, tensor.address, tensor.size), tensor_colour(index));
  }
}

std::string words_at(const Run& run, size_t op, const Chart& chart, ImVec2 at) {
  std::string text = fmt::format("{}\n{} of L1 in use, {} of it the op's own", run.describe(op),
                                 size_text(run.l1_used(op)), size_text(run.l1_own(op)));
  for (const size_t index : run.held[op]) {
    const runtime::HeldTensor& tensor = run.profile.l1_tensors[index];
    if (chart.block(chart.box, tensor.address, tensor.size).contains(at)) {
      text += fmt::format("\n\nThe result of {}\n{} at {:#x}, from op {} to op {}", printable(tensor.name),
                          size_text(tensor.size), tensor.address.count, tensor.first, tensor.last);
    }
  }
  return text;
}

}  // namespace

void draw_memory(Session& session) {
  const Run& run = session.run();
  const sim::Board& board = *run.board;
  const size_t fullest = run.fullest_op(0, run.profile.ops.size() - 1);
  if (ImGui::Button("Select the fullest op")) session.select_op(fullest);
  ImGui::SameLine();
  say(fmt::format("At most {} of the {} that ops may use on a core. DRAM peaks at {} of {}.{}",
                  size_text(run.l1_used(fullest)), size_text(board.l1_free()), size_text(run.profile.dram_peak),
                  size_text(board.dram_size()),
                  run.profile.l1_tensors.empty() ? " No tensor is kept in L1 between ops." : ""));
  static constexpr std::array kKeys = {Key{kRule, "Firmware and kernels"}, Key{kBufferColour, "The op's own buffers"},
                                       Key{kOrange, "Tensors, each in a colour from the top"}};
  legend(kKeys);

  Box area = remaining();
  const Box addresses = area.cut_left(3.6 * em());
  TimeView& view = session.run_view;
  const Pointer mouse = view.interact("memory", area);
  view.draw_axis(area.cut_top(1.2 * em()));
  const Chart chart{area.inset(0, 0.3 * em()), board.l1_size};
  fill(chart.box, kSurface);
  for (int eighth = 0; eighth <= 8; ++eighth) {
    const Bytes address(board.l1_size.count * eighth / 8);
    const double y = chart.y_of(address);
    label(addresses.down(y, y).inset(4, 0), size_text(address), {kMuted, Align::Right, true});
    line(point(area.left, y), point(area.right, y), kRaised);
  }
  fill(chart.block(chart.box, Bytes(), board.l1_reserved), kRule);

  // Where a column of pixels holds several ops, it shows the fullest.
  const auto op_in = [&](double x) {
    return run.fullest_op(run.op_at(view.time_at(area, x)), run.op_at(view.time_at(area, x + 1)));
  };
  int since = 0;
  size_t drawn = op_in(area.left);
  for (int column = 1; column <= area.width(); ++column) {
    const size_t op = op_in(area.left + column);
    if (op == drawn && column + 1 <= area.width()) continue;
    draw_column(run, drawn, chart, chart.box.across(area.left + since, area.left + column));
    std::tie(since, drawn) = std::pair(column, op);
  }
  const Box selected =
      view.part(chart.box, run.start_ns(session.op()) - session.launch().gap_ns, run.end_ns(session.op()), 2);
  if (selected.width() > 0) outline(selected, kWhite);
  if (!mouse.over) return;
  tooltip(words_at(run, op_in(mouse.at.x), chart, mouse.at));
  if (mouse.clicked) session.select_op(op_in(mouse.at.x));
}

}  // namespace tensim::viz
