// Runs a device op while counting its traffic, so that tests can check that its kernels do all of the op's work.
#pragma once

#include "kernels/core/ops.h"

namespace tensim::kernels {

struct Audit {
  sim::RunStats stats;
  // Bytes read from each page of each input, and written to each page of each output.
  std::vector<std::vector<double>> read;
  std::vector<std::vector<double>> written;
};

Audit audit(const DeviceOp& op, const sim::Board& board);

}  // namespace tensim::kernels
