#include "viz/viewer/widgets.h"

namespace tensim::viz {

void say(std::string_view text, Colour colour) {
  constexpr size_t kLongest = 2000;
  ImGui::PushStyleColor(ImGuiCol_Text, ink(colour));
  ImGui::PushTextWrapPos();
  ImGui::TextUnformatted(shorten(printable(text, true), kLongest).c_str());
  ImGui::PopTextWrapPos();
  ImGui::PopStyleColor();
}

void heading(std::string_view text) {
  ImGui::PushFont(heading_font());
  say(text);
  ImGui::PopFont();
}

void tooltip(std::string_view text) {
  constexpr size_t kLongest = 1000;
  ImGui::BeginTooltip();
  ImGui::PushTextWrapPos(36 * em());
  ImGui::TextUnformatted(shorten(printable(text, true), kLongest).c_str());
  ImGui::PopTextWrapPos();
  ImGui::EndTooltip();
}

void legend_entry(Box box, Key key) {
  fill(box.cut_left(0.7 * em()).down(box.middle() - 0.35 * em(), box.middle() + 0.35 * em()), key.colour, 2);
  box.cut_left(0.3 * em());
  label(box, key.text, kNote);
}

void legend(std::span<const Key> keys) {
  Box box = take(em());
  for (const Key& key : keys) {
    const double width = small_font()->CalcTextSizeA(small_font()->FontSize, FLT_MAX, 0, key.text).x + 1.8 * em();
    if (width > box.width() + 0.7 * em()) box = take(em());
    legend_entry(box.cut_left(width), key);
  }
}

void ramp_legend(const char* what) {
  constexpr int kPieces = 40;
  label(take(0.9 * em()), what, kNote);
  Box box = take(0.8 * em());
  label(box.cut_left(1.5 * em()), "0%", kNote);
  label(box.cut_right(2.4 * em()), "100%", {kMuted, Align::Right, true});
  const double width = box.width() / kPieces;
  for (int piece = 0; piece < kPieces; ++piece) fill(box.cut_left(width), ramp(piece / (kPieces - 1.0)));
}

bool ListView::begin(std::initializer_list<Heading> headings, bool sortable) {
  const ImGuiTableFlags flags = ImGuiTableFlags_ScrollY | ImGuiTableFlags_RowBg | ImGuiTableFlags_PadOuterX |
                                (sortable ? ImGuiTableFlags_Sortable : 0);
  if (!ImGui::BeginTable("rows", static_cast<int>(headings.size()), flags)) return false;
  for (const auto& [name, ems, own] : headings)
    ImGui::TableSetupColumn(name,
                            own | (ems > 0 ? ImGuiTableColumnFlags_WidthFixed : ImGuiTableColumnFlags_WidthStretch),
                            ems > 0 ? ems * em() : 1);
  ImGui::TableSetupScrollFreeze(0, 1);
  ImGui::TableHeadersRow();
  return true;
}

std::optional<size_t> ListView::rows(size_t count, std::optional<size_t> selected,
                                     const std::function<void(size_t)>& draw) {
  const double height = em() + 2 * ImGui::GetStyle().CellPadding.y;
  if (selected && selected != followed_) {
    const double offset = static_cast<double>(*selected) * height - ImGui::GetScrollY();
    if (offset < 0 || offset > ImGui::GetWindowHeight() - 2 * height)
      ImGui::SetScrollY(static_cast<double>(*selected) * height - ImGui::GetWindowHeight() / 3);
  }
  followed_ = selected;
  std::optional<size_t> clicked;
  ImGuiListClipper clipper;
  clipper.Begin(static_cast<int>(count), height);
  while (clipper.Step()) {
    for (int row = clipper.DisplayStart; row < clipper.DisplayEnd; ++row) {
      ImGui::TableNextRow();
      draw(row);
      ImGui::TableSetColumnIndex(0);
      ImGui::PushID(row);
      if (ImGui::Selectable("", selected == static_cast<size_t>(row), ImGuiSelectableFlags_SpanAllColumns))
        clicked = row;
      ImGui::PopID();
    }
  }
  ImGui::EndTable();
  return clicked;
}

Box next_cell() {
  ImGui::TableNextColumn();
  return remaining().cut_top(em());
}

}  // namespace tensim::viz
