// Text, legends and tables that take their place in ImGui's layout.
#pragma once

#include <functional>
#include <span>

#include "viz/viewer/canvas.h"

namespace tensim::viz {

void say(std::string_view text, Colour colour = kText);
void heading(std::string_view text);
void tooltip(std::string_view text);

struct Key {
  Colour colour;
  const char* text;
};
void legend_entry(Box box, Key key);
void legend(std::span<const Key> keys);  // On one line.
void ramp_legend(const char* what);

// Buttons side by side, of which one is down.
template <typename Choice>
void choose(Choice& choice, std::initializer_list<const char*> names) {
  int index = 0;
  for (const char* name : names) {
    const bool chosen = static_cast<Choice>(index) == choice;
    if (index > 0) ImGui::SameLine(0, 2);
    ImGui::PushStyleColor(ImGuiCol_Button, ink(chosen ? kAccent : kRaised));
    if (ImGui::Button(name)) choice = static_cast<Choice>(index);
    ImGui::PopStyleColor();
    ++index;
  }
}

struct Heading {
  const char* name;
  double ems = 0;  // Its width. 0 takes what is left.
  ImGuiTableColumnFlags flags = 0;
};

// A table that fills the window and draws only the rows in view. It follows the selected row.
class ListView {
 public:
  // If this is true, call `rows` next.
  static bool begin(std::initializer_list<Heading> headings, bool sortable = false);
  // `draw` calls next_cell for each column. It gives the row that was clicked.
  std::optional<size_t> rows(size_t count, std::optional<size_t> selected, const std::function<void(size_t)>& draw);

 private:
  std::optional<size_t> followed_;
};

Box next_cell();
inline void cell(std::string_view text, TextStyle style = {}) { label(next_cell(), text, style); }

}  // namespace tensim::viz
