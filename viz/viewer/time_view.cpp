#include "viz/viewer/time_view.h"

#include <fmt/format.h>

#include <cmath>

namespace tensim::viz {

Pointer TimeView::interact(const char* id, Box box) {
  const Pointer mouse = pointer(id, box);
  const ImGuiIO& io = ImGui::GetIO();
  if (mouse.held && ImGui::IsMouseDragging(0)) start_ -= io.MouseDelta.x / box.width() * length_;
  zoom(mouse.over ? std::pow(1.3, io.MouseWheel) : 1, mouse.over ? time_at(box, mouse.at.x) : start_);
  if (mouse.over && ImGui::IsMouseDoubleClicked(0)) *this = TimeView(whole_);
  return mouse;
}

void TimeView::zoom(double factor, double around) {
  constexpr double kShortest = 50;
  const double length = std::clamp(length_ / factor, std::min(std::max(kShortest, whole_ * 1e-9), whole_), whole_);
  start_ = std::clamp(around - (around - start_) * length / length_, 0.0, whole_ - length);
  length_ = length;
}

void TimeView::reveal(double time) {
  if (time < start_ || time > start_ + length_) start_ = std::clamp(time - length_ / 2, 0.0, whole_ - length_);
}

Box TimeView::part(Box box, double start, double end, double least) const {
  const double left = x_of(box, start);
  return box.across(std::max(left, box.left), std::min(std::max(x_of(box, end), left + least), box.right));
}

void TimeView::draw_axis(Box box) const {
  if (box.width() < em()) return;
  const double wanted = length_ * 6 * em() / box.width();
  const double decade = std::pow(10, std::floor(std::log10(wanted)));
  const double tick = decade * (wanted > 5 * decade ? 10 : wanted > 2 * decade ? 5 : 2);
  const int unit = std::clamp(static_cast<int>(std::log10(start_ + length_) / 3), 0, 3);
  static constexpr std::array kUnits = {"ns", "us", "ms", "s"};
  for (auto index = static_cast<int64_t>(std::ceil(start_ / tick));
       tick * static_cast<double>(index) <= start_ + length_; ++index) {
    const double time = tick * static_cast<double>(index);
    const double x = std::floor(x_of(box, time));
    line(point(x, box.top + 2), point(x, box.bottom), kRule);
    const std::string text = fmt::format("{:.11g} {}", time / std::pow(1000, unit), kUnits.at(unit));
    if (x + 3.5 * em() < box.right) label(box.across(x + 4, box.right), text, kNote);
  }
}

void TimeView::draw_bands(Box box, std::span<const Band> bands) const {
  // Neighbours that look the same are drawn as one.
  std::vector<double> drawn(bands.size());
  std::vector<double> tops(bands.size());
  double since = box.left;
  for (int column = 0; column <= box.width(); ++column) {
    const double x = box.left + column;
    double share = 0;
    for (size_t band = 0; band < bands.size(); ++band) {
      share += bands[band].share->mean(time_at(box, x), time_at(box, x + 1));
      tops[band] = std::round(std::clamp(share, 0.0, 1.0) * box.height());
    }
    if (tops == drawn && column + 1 <= box.width()) continue;
    for (size_t band = 0; band < bands.size(); ++band)
      fill({since, box.bottom - drawn[band], x, box.bottom - (band > 0 ? drawn[band - 1] : 0)}, bands[band].colour);
    drawn = tops;
    since = x;
  }
}

}  // namespace tensim::viz
