// Compares a device profile with the simulator: row by row, or with our compilation of the same model.
#pragma once

#include <filesystem>

#include "analysis/compare/comparison.h"
#include "base/workers.h"
#include "runtime/model/model.h"

namespace tensim::analysis {

struct CompareOptions {
  std::optional<sim::Board> board;            // Unset: as the file says.
  std::optional<GridSize> grid;               // Likewise.
  std::optional<std::string> first_signpost;  // Unset: from the first row.
  std::optional<std::string> last_signpost;
  std::optional<int64_t> decode_position;
  Parallelism parallelism;
  bool exact = false;  // No skipping ahead.
};

// Simulates each row as it was run. A row that cannot be simulated is reported, and stops nothing.
Comparison compare_rows(const std::filesystem::path& ops_csv, const CompareOptions& options);

// Asks for a model's profile on the file's board, and sets each of its device ops beside the row that is the same op.
using Profiler = std::function<runtime::Profile(const sim::Board&)>;
Comparison compare_with_model(const std::filesystem::path& ops_csv, const Profiler& profiler,
                              const CompareOptions& options);

}  // namespace tensim::analysis
