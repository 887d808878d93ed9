#include "viz/viewer/log_plot.h"

#include <algorithm>
#include <cmath>

namespace tensim::viz {
namespace {

// Widens the axis, and gives each decade on it.
std::vector<double> decades(LogAxis& axis) {
  const auto exponent = [](double value) { return std::clamp(std::log10(std::fmax(value, 1e-9)), -9.0, 18.0); };
  const auto first = static_cast<int>(std::floor(exponent(axis.least)));
  const int last = std::max(static_cast<int>(std::ceil(exponent(axis.most))), first + 1);
  std::vector<double> all;
  for (int decade = first; decade <= last; ++decade) all.push_back(std::pow(10, decade));
  axis.least = all.front();
  axis.most = all.back();
  return all;
}

double share_of(const LogAxis& axis, double value) {
  return std::log(std::fmin(std::fmax(value, axis.least), axis.most) / axis.least) / std::log(axis.most / axis.least);
}

}  // namespace

LogPlot::LogPlot(Box box, LogAxis x, LogAxis y) : area_(box), x_(std::move(x)), y_(std::move(y)) {
  label(area_.cut_top(1.6 * em()), y_.title, {kMuted});
  label(area_.cut_bottom(1.3 * em()), x_.title, {kMuted, Align::Centre});
  const Box below = area_.cut_bottom(1.4 * em());
  const Box beside = area_.cut_left(4 * em());
  area_.cut_right(2 * em());
  fill(area_, kSurface);
  const std::vector<double> rows = decades(y_);
  for (const double value : decades(x_)) {
    const double place = at(value, 0).x;
    line(point(place, area_.top), point(place, area_.bottom), kRaised);
    label(below.across(place - 3 * em(), place + 3 * em()), x_.text(value), {kMuted, Align::Centre, true});
  }
  for (const double value : rows) {
    const double place = at(0, value).y;
    line(point(area_.left, place), point(area_.right, place), kRaised);
    label(beside.down(place, place).inset(0.3 * em(), 0), y_.text(value), {kMuted, Align::Right, true});
  }
  mouse_ = pointer("plot", area_.inset(-em(), -em()));
}

ImVec2 LogPlot::at(double x, double y) const {
  return point(area_.left + share_of(x_, x) * area_.width(), area_.bottom - share_of(y_, y) * area_.height());
}

void LogPlot::dot(size_t id, ImVec2 at, double radius, Colour colour, bool selected) {
  ImGui::GetWindowDrawList()->AddCircleFilled(at, radius, ink(colour, 0.8));
  if (selected) ImGui::GetWindowDrawList()->AddCircle(at, radius + em() / 5, ink(kWhite), 0, em() / 8);
  const double distance = std::hypot(at.x - mouse_.at.x, at.y - mouse_.at.y);
  if (mouse_.over && distance < distance_) std::tie(nearest_, distance_) = std::pair(id, distance);
}

}  // namespace tensim::viz
