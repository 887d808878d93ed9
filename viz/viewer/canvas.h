// Drawing in the current ImGui window. Text that passes through here is never a format or an ImGui label.
#pragma once

#include <imgui.h>

#include <string_view>
#include <utility>

#include "viz/text.h"
#include "viz/viewer/theme.h"

namespace tensim::viz {

// In pixels of the window.
struct Box {
  double left = 0;
  double top = 0;
  double right = 0;
  double bottom = 0;

  [[nodiscard]] double width() const { return right - left; }
  [[nodiscard]] double height() const { return bottom - top; }
  [[nodiscard]] double middle() const { return (top + bottom) / 2; }
  [[nodiscard]] bool contains(ImVec2 at) const { return left <= at.x && at.x < right && top <= at.y && at.y < bottom; }
  [[nodiscard]] Box inset(double x, double y) const { return {left + x, top + y, right - x, bottom - y}; }
  [[nodiscard]] Box across(double from, double to) const { return {from, top, to, bottom}; }
  [[nodiscard]] Box down(double from, double to) const { return {left, from, right, to}; }

  // Each takes a part off this box, and gives it.
  Box cut_left(double size) { return {std::exchange(left, left + size), top, left, bottom}; }
  Box cut_top(double size) { return {left, std::exchange(top, top + size), right, top}; }
  Box cut_right(double size) { return {right - size, top, std::exchange(right, right - size), bottom}; }
  Box cut_bottom(double size) { return {left, bottom - size, right, std::exchange(bottom, bottom - size)}; }
};

inline ImVec2 point(double x, double y) { return {static_cast<float>(x), static_cast<float>(y)}; }
// The height of text. Every size is a multiple of it.
inline double em() { return ImGui::GetFont()->FontSize; }
ImU32 ink(Colour colour, double opacity = 1);

Box remaining();  // Of the current window.
Box take(double height);

void fill(Box box, Colour colour, double rounding = 0, double opacity = 1);
void outline(Box box, Colour colour, double rounding = 0);
void line(ImVec2 from, ImVec2 to, Colour colour, double thickness = 1);

enum class Align : uint8_t { Left, Centre, Right };

struct TextStyle {
  Colour colour = kText;
  Align align = Align::Left;
  bool small = false;
  Cut cut = Cut::End;
};
inline constexpr TextStyle kNumber{.align = Align::Right};
inline constexpr TextStyle kPath{.cut = Cut::Start};
inline constexpr TextStyle kNote{.colour = kMuted, .small = true};
inline Colour text_on(Colour ground) { return ground.is_light() ? kBackground : kWhite; }

// One line, cut to fit. It gives the width that it took.
double label(Box box, std::string_view text, TextStyle style = {});

// A child window over a box, for as long as this lives.
class Region {
 public:
  Region(const char* id, Box box, bool scrolls = false);
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region() { ImGui::EndChild(); }
};

struct Pointer {
  ImVec2 at;
  bool over = false;
  bool held = false;
  bool clicked = false;  // Let go without having dragged.
};
Pointer pointer(const char* id, Box box);

}  // namespace tensim::viz
