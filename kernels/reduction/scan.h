// The kernels of the cumulative sums.
// Each step needs the one before, so only separate lines of tiles can go to separate cores.
#pragma once

#include "kernels/core/program.h"

namespace tensim::kernels {

// Reads and writes each line's tiles in order along `dims`, which count from the end. `sfpu` is for each tile.
void launch_scan(Program& program, GridSize grid, const std::vector<int>& dims, Cycles sfpu);

}  // namespace tensim::kernels
