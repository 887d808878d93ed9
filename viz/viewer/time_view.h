// The span of time that a chart shows, in ns. The wheel zooms it, dragging pans it, and a double click shows it all.
#pragma once

#include <span>

#include "viz/viewer/canvas.h"
#include "viz/viewer/step_function.h"

namespace tensim::viz {

struct Band {
  const StepFunction* share;
  Colour colour;
};

class TimeView {
 public:
  explicit TimeView(double whole = 1) : whole_(std::max(whole, 1.0)), length_(whole_) {}

  Pointer interact(const char* id, Box box);
  void zoom(double factor, double around);
  void reveal(double time);

  [[nodiscard]] double x_of(Box box, double time) const { return box.left + (time - start_) / length_ * box.width(); }
  [[nodiscard]] double time_at(Box box, double x) const { return start_ + (x - box.left) / box.width() * length_; }
  // Cut to the box, and at least `least` wide if it is in view at all.
  [[nodiscard]] Box part(Box box, double start, double end, double least = 0) const;

  void draw_axis(Box box) const;
  // Each column of pixels is split between the bands, from the bottom, by their means over its time.
  void draw_bands(Box box, std::span<const Band> bands) const;

 private:
  double whole_;
  double start_ = 0;
  double length_;
};

}  // namespace tensim::viz
