// The selected op, and why it takes as long as it does.
#include <fmt/format.h>

#include "runtime/profile/op_text.h"
#include "viz/op_words.h"
#include "viz/viewer/keys.h"
#include "viz/viewer/panels.h"

namespace tensim::viz {

void draw_op_summary(const Session& session) {
  const runtime::ProfiledOp& op = session.launch();
  const runtime::Simulation& simulation = session.simulation();
  Box box = remaining();
  fill(box, kSurface, 4);
  fill(box.cut_left(em() / 4), colour_of(op.bound));
  box = box.inset(0.6 * em(), 0.3 * em());

  Box title = box.cut_top(1.4 * em());
  std::string figures = fmt::format("likely {}, {}", range_text(op_estimate(session.run().profile, op)),
                                    count_text(std::ssize(simulation.stats.cores), "core"));
  if (const auto fidelity = runtime::fidelity_text(simulation.spec)) figures += ", " + *fidelity;
  if (!simulation.checked_against_silicon) figures += ", never checked on this chip";
  title.cut_right(label(title, figures, {kMuted, Align::Right}) + em());
  ImGui::PushFont(heading_font());
  title.cut_left(label(title, fmt::format("{}: {}", op_title(simulation), duration_text(simulation.kernel_ns))) +
                 0.8 * em());
  ImGui::PopFont();
  label(title, fmt::format("{}   {}", op.source.name, op.source.location), {.colour = kMuted, .cut = Cut::Start});

  for (const std::string& text : {diagnosis(session.run().profile, op), runtime::tensors_text(simulation.spec)}) {
    const bool is_first = box.height() > 1.5 * em();
    const Box row = box.cut_top(1.2 * em());
    label(row, text, is_first ? TextStyle() : kNote);
    if (pointer(is_first ? "why" : "tensors", row).over) tooltip(text);
  }
}

}  // namespace tensim::viz
