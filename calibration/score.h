// The errors of simulated figures against measured ones.
#pragma once

#include <string>
#include <vector>

#include "calibration/cases.h"

namespace tensim::calibration {

// Prints its summary when it goes out of scope, and each case too if TENSIM_EACH_CASE is set.
class Score {
 public:
  explicit Score(std::string title) : title_(std::move(title)) {}
  Score(const Score&) = delete;
  Score& operator=(const Score&) = delete;
  ~Score();

  void add(const std::string& label, double simulated, double measured);
  Score& add(const Cases& cases);

  // Of the relative errors' sizes.
  [[nodiscard]] double median() const;
  [[nodiscard]] double mean() const;
  [[nodiscard]] double worst() const;

 private:
  std::string title_;
  std::vector<double> errors_;
};

}  // namespace tensim::calibration
