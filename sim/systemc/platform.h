// The platforms in which tensim runs its own simulations: a host, and a chip or a mesh, under a SystemC kernel that is
// made for one run. This header does not include SystemC's.
#pragma once

#include <span>

#include "sim/board/pcie.h"

namespace tensim::sim {

class Chip;
class Fabric;

// Launches the program over PCIe, and runs until nothing is left to happen. Throws what a kernel throws.
void simulate(Chip& program);
void simulate(Fabric& programs);

// The time that the host takes to move these over a chip's PCIe socket, one after another.
double simulate_transfers_ns(const Board& board, std::span<const Bytes> tensors, PcieDirection direction);

}  // namespace tensim::sim
