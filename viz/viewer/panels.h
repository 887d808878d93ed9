// The panels that keep nothing between frames. Each fills the current ImGui window.
#pragma once

#include "viz/viewer/session.h"

namespace tensim::viz {

void draw_run_strip(Session& session);
void draw_op_summary(const Session& session);
void draw_l1_map(const Session& session);
void draw_memory(Session& session);
void draw_mesh(Session& session);
void draw_roofline(Session& session);

// A run's kernels and gaps. It gives the op under the mouse.
std::optional<size_t> draw_ops(const Run& run, const TimeView& view, Box box, const Pointer& mouse,
                               std::optional<size_t> selected);

}  // namespace tensim::viz
