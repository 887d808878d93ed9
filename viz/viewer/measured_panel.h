// Simulated times against those that a device measured.
#pragma once

#include "viz/viewer/session.h"
#include "viz/viewer/widgets.h"

namespace tensim::viz {

class MeasuredPanel {
 public:
  explicit MeasuredPanel(const analysis::Comparison& comparison);
  void draw(Session& session);

 private:
  using Row = const analysis::ComparedRow*;
  [[nodiscard]] Row draw_plot(Row selected) const;
  [[nodiscard]] Row draw_table(size_t op);
  [[nodiscard]] std::optional<size_t> place_of(size_t op) const;

  std::string summary_;
  std::vector<Row> rows_;                 // In the table's order.
  std::vector<Row> dots_;                 // One row for each place on the plot.
  std::map<size_t, size_t> place_of_op_;  // In rows_.
  double least_ns_ = 1000;
  double most_ns_ = 1000;
  ListView list_;
};

}  // namespace tensim::viz
