// The whole window: its panels, their layout and the keys. It draws through ImGui alone, so it needs no display.
#pragma once

#include "viz/viewer/compare_panel.h"
#include "viz/viewer/core_panel.h"
#include "viz/viewer/decisions_panel.h"
#include "viz/viewer/graph_panel.h"
#include "viz/viewer/grid_panel.h"
#include "viz/viewer/measured_panel.h"
#include "viz/viewer/op_table.h"

namespace tensim::viz {

class Viewer {
 public:
  explicit Viewer(ViewRequest request);

  // Between ImGui's NewFrame and Render.
  void draw();
  // "c", "Up", "Shift+Left" or "Ctrl+S". Others are ignored.
  void press(std::string_view key);
  [[nodiscard]] std::string title() const;

  Session session;
  bool closing = false;

 private:
  struct Shortcut {
    std::vector<std::string_view> keys;
    const char* meaning;
    void (*act)(Viewer& viewer, int key);  // It is told which of the keys.
  };
  static const std::vector<Shortcut>& shortcuts();

  void draw_header();
  void draw_tabs();
  void draw_panel();
  void draw_chip();

  OpTable table_;
  GridPanel grid_;
  CorePanel core_;
  GraphPanel graph_;
  DecisionsPanel decisions_;
  ComparePanel compare_;
  std::optional<MeasuredPanel> measured_;
  double table_share_ = 0.36;  // Of the width.
  double core_share_ = 0.34;   // Of the chip panel's height.
  bool wants_help_ = false;
};

}  // namespace tensim::viz
