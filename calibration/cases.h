// Published measurements, each with the simulation that should give it. The fit and the accuracy tests share them.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

#include "calibration/published_data.h"
#include "kernels/core/op.h"

namespace tensim::calibration {

using SharedBoard = std::shared_ptr<const sim::Board>;

struct Case {
  std::string label;
  SharedBoard board;  // That it was measured on.
  double measured = 0;
  // In the unit of `measured`, on that board or on one with other constants. May throw an Error.
  std::function<double(const sim::Board&)> simulate;

  std::string kernel;  // The device op's name. Empty for a NoC sweep.
  bool approximate = false;
  bool checked = false;  // As kernels::checked_against_silicon has it.
  int64_t rows = 1;      // `measured` is their mean.

  [[nodiscard]] double simulated() const { return simulate(*board); }
};
using Cases = std::vector<Case>;

SharedBoard shared_board(const std::string& name);

// A device op that took `measured_ns`.
Case op_case(std::string label, const kernels::DeviceOp& op, const SharedBoard& board, double measured_ns);

// The "Noc Estimator" sweeps of "L1" or "DRAM" on n150 or p150, in cycles.
Cases noc_sweep_cases(const std::string& board_name, const std::string& memory, int64_t most_packets);

// Elementwise ops in DRAM on n150 or p100a. The side is 32 or 1024.
Cases eltwise_cases(const std::string& board_name, int64_t side);

// On n150 or p100a.
Cases conv_cases(const std::string& board_name);
// Those that the vendor's CI holds to a time.
Cases vendor_conv_cases();

// Every op that the vendor's CI holds to a time, each on its own board.
Cases vendor_ci_cases();

Cases default_matmul_cases();
// The GEMM report's sharded matmuls on n150 or p150, in cycles of the math thread.
Cases tuned_matmul_cases(const std::string& board_name);
// Each label starts with the weights' shape and format, up to a colon.
Cases decode_matmul_cases();
Cases llama_matmul_cases(const std::string& board_name, const std::string& table);

// Each distinct op of a device profile that has a true time and true shapes.
Cases profile_cases(const std::filesystem::path& ops_csv, const std::string& board_name,
                    std::optional<int64_t> decode_position);

}  // namespace tensim::calibration
