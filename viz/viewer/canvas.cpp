#include "viz/viewer/canvas.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace tensim::viz {
namespace {

ImVec2 size_of(Box box) { return point(std::max(box.width(), 1.0), std::max(box.height(), 1.0)); }

}  // namespace

ImU32 ink(Colour colour, double opacity) {
  return IM_COL32(colour.channel(0), colour.channel(1), colour.channel(2), static_cast<int>(255 * opacity));
}

Box remaining() {
  const ImVec2 at = ImGui::GetCursorScreenPos();
  const ImVec2 size = ImGui::GetContentRegionAvail();
  return {at.x, at.y, at.x + size.x, at.y + size.y};
}

Box take(double height) {
  const Box box = remaining().cut_top(height);
  ImGui::Dummy(size_of(box));
  return box;
}

void fill(Box box, Colour colour, double rounding, double opacity) {
  if (box.width() > 0 && box.height() > 0)
    ImGui::GetWindowDrawList()->AddRectFilled(point(box.left, box.top), point(box.right, box.bottom),
                                              ink(colour, opacity), rounding);
}

void outline(Box box, Colour colour, double rounding) {
  ImGui::GetWindowDrawList()->AddRect(point(box.left, box.top), point(box.right, box.bottom), ink(colour), rounding, 0,
                                      em() / 8);
}

void line(ImVec2 from, ImVec2 to, Colour colour, double thickness) {
  ImGui::GetWindowDrawList()->AddLine(from, to, ink(colour), thickness);
}

double label(Box box, std::string_view text, TextStyle style) {
  const ImFont* font = style.small ? small_font() : ImGui::GetFont();
  const auto width_of = [&](const std::string& shown) {
    return font->CalcTextSizeA(font->FontSize, FLT_MAX, 0, shown.c_str()).x;
  };
  const std::string whole = printable(text);
  std::string shown = whole;
  double width = width_of(shown);
  size_t length = text_width(whole);
  while (width > box.width()) {
    length =
        std::min(length - 1, static_cast<size_t>(static_cast<double>(length) * std::max(box.width(), 0.0) / width) + 1);
    if (length < 4 || shown.empty()) return 0;
    shown = shorten(whole, length, style.cut);
    width = width_of(shown);
  }
  const double left = box.left + (box.width() - width) * static_cast<int>(style.align) / 2;
  ImGui::GetWindowDrawList()->AddText(font, font->FontSize,
                                      point(std::round(left), std::round(box.middle() - font->FontSize / 2)),
                                      ink(style.colour), shown.c_str());
  return width;
}

Region::Region(const char* id, Box box, bool scrolls) {
  ImGui::SetCursorScreenPos(point(box.left, box.top));
  ImGui::BeginChild(id, size_of(box), false,
                    scrolls ? 0 : ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse);
}

Pointer pointer(const char* id, Box box) {
  const ImVec2 cursor = ImGui::GetCursorScreenPos();
  ImGui::SetCursorScreenPos(point(box.left, box.top));
  const bool released = ImGui::InvisibleButton(id, size_of(box));
  const ImVec2 dragged = ImGui::GetMouseDragDelta();
  const Pointer found{ImGui::GetMousePos(), ImGui::IsItemHovered(), ImGui::IsItemActive(),
                      released && dragged.x == 0 && dragged.y == 0};
  ImGui::SetCursorScreenPos(cursor);
  return found;
}

}  // namespace tensim::viz
