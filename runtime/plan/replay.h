// Makes a vendor plan's calls on a simulated device, in the plan's order, as tt-mlir's runtime would.
#pragma once

#include "compiler/import/ttnn/vendor_plan.h"
#include "sim/board/board.h"

namespace tensim::runtime {

// `traced` replays every op of an iteration, as the plan's own trace does if it has one.
// Throws an Error that lists each call that cannot run, or says where memory runs out.
compiler::Executable replay(const compiler::VendorPlan& plan, const sim::Board& board, bool traced);

}  // namespace tensim::runtime
