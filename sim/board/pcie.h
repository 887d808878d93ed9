// Transfers between the host's memory and the chip's DRAM.
#pragma once

#include "sim/board/board.h"

namespace tensim::sim {

enum class PcieDirection : uint8_t { ToDevice, FromDevice };

// The time for one tensor. The slower of the PCIe link and DRAM sets the rate.
double pcie_transfer_ns(const Board& board, Bytes size, PcieDirection direction);

}  // namespace tensim::sim
