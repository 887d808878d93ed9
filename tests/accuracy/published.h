// Reads the published measurements, which lie beside the checkout, and keeps score against them.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "sim/board/board.h"

namespace tensim::accuracy {

std::filesystem::path data_path(const std::string& relative = "");

class PublishedData : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(data_path())) GTEST_SKIP() << "no measurements at " << data_path();
  }
};

// A built-in board. To try other constants, put NAME.json in a folder and name that in TENSIM_TRIAL_BOARDS.
sim::Board board(const std::string& name);

struct Row {
  std::map<std::string, std::string> cells;

  [[nodiscard]] const std::string& text(const std::string& column) const { return cells.at(column); }
  [[nodiscard]] double number(const std::string& column) const { return std::stod(text(column)); }
  [[nodiscard]] int64_t integer(const std::string& column) const { return std::stoll(text(column)); }
};

std::vector<Row> read_table(const std::string& relative);

// Prints its summary when it goes out of scope, and each case too if TENSIM_EACH_CASE is set.
class Score {
 public:
  explicit Score(std::string title) : title_(std::move(title)) {}
  Score(const Score&) = delete;
  Score& operator=(const Score&) = delete;
  ~Score();

  void add(const std::string& label, double simulated, double measured);

  // Of the relative errors' sizes.
  [[nodiscard]] double median() const;
  [[nodiscard]] double mean() const;
  [[nodiscard]] double worst() const;

 private:
  std::string title_;
  std::vector<double> errors_;
};

}  // namespace tensim::accuracy
