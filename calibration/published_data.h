// Reads the published measurements, which lie beside the checkout, and the boards that are set beside them.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "sim/board/board.h"

namespace tensim::calibration {

std::filesystem::path data_path(const std::string& relative = "");

// A built-in board. To try other constants, put NAME.json in a folder and name that in TENSIM_TRIAL_BOARDS.
sim::Board board(const std::string& name);

struct Row {
  std::map<std::string, std::string> cells;

  [[nodiscard]] const std::string& text(const std::string& column) const { return cells.at(column); }
  [[nodiscard]] double number(const std::string& column) const { return std::stod(text(column)); }
  [[nodiscard]] int64_t integer(const std::string& column) const { return std::stoll(text(column)); }
};

// Of a CSV file under data_path(). Throws an Error if it cannot be read.
std::vector<Row> read_table(const std::string& relative);

}  // namespace tensim::calibration
