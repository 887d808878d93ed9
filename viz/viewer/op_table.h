// The model's ops, sorted and searched.
#pragma once

#include "viz/viewer/session.h"
#include "viz/viewer/widgets.h"

namespace tensim::viz {

class OpTable {
 public:
  void draw(Session& session);
  void step(Session& session, int rows) const;
  void start_search() { focus_search_ = true; }

 private:
  struct Row {
    size_t op = 0;  // The first of its calls.
    int64_t calls = 0;
    double ns = 0;
  };
  void list(const ImGuiTableColumnSortSpecs& order);
  void draw_row(const Row& row) const;

  std::shared_ptr<const Run> run_;
  std::vector<Row> rows_;
  std::vector<std::optional<size_t>> row_of_;  // For each op.
  double most_ns_ = 0;
  std::array<char, 128> search_{};
  bool added_up_ = true;
  bool focus_search_ = false;
  ListView list_;
};

}  // namespace tensim::viz
