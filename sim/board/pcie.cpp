#include "sim/board/pcie.h"

#include <algorithm>

namespace tensim::sim {

double pcie_transfer_ns(const Board& board, Bytes size, PcieDirection direction) {
  const double link =
      direction == PcieDirection::ToDevice ? board.pcie.to_device_gb_per_s : board.pcie.from_device_gb_per_s;
  const double bytes_per_ns = std::min(link, board.dram_gb_per_s() * board.dram.efficiency);
  return board.pcie.latency_ns + static_cast<double>(size.count) / bytes_per_ns;
}

}  // namespace tensim::sim
