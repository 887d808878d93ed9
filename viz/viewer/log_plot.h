// Two logarithmic axes, and dots on them that can be pointed at.
#pragma once

#include <functional>

#include "viz/viewer/canvas.h"

namespace tensim::viz {

struct LogAxis {
  std::string title;
  double least = 1;  // Widened to whole decades.
  double most = 10;
  std::function<std::string(double)> text;
};

class LogPlot {
 public:
  LogPlot(Box box, LogAxis x, LogAxis y);

  [[nodiscard]] const LogAxis& x() const { return x_; }
  [[nodiscard]] ImVec2 at(double x, double y) const;  // Held to the edges.

  void dot(size_t id, ImVec2 at, double radius, Colour colour, bool selected = false);
  [[nodiscard]] std::optional<size_t> pointed_at() const { return nearest_; }
  [[nodiscard]] bool clicked() const { return mouse_.clicked; }

 private:
  Box area_;
  LogAxis x_;
  LogAxis y_;
  Pointer mouse_;
  std::optional<size_t> nearest_;
  double distance_ = em();
};

}  // namespace tensim::viz
