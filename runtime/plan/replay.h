// Makes a vendor plan's calls on a simulated device, in the plan's order, as tt-mlir's runtime would.
#pragma once

#include "compiler/import/ttnn/vendor_plan.h"
#include "sim/board/board.h"

namespace tensim::runtime {

struct ReplayOptions {
  bool traced = false;                     // Every op of an iteration, as if the plan had a trace.
  std::optional<int64_t> decode_position;  // Of every user. Unset: each cache is full.
};

// Throws an Error that lists each call that cannot run, or says where memory runs out.
compiler::Executable replay(const compiler::VendorPlan& plan, const sim::Board& board, const ReplayOptions& options);

}  // namespace tensim::runtime
