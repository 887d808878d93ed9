// Runs an Executable on a simulated board.
#pragma once

#include "runtime/profile.h"
#include "runtime/workers.h"

namespace tensim::runtime {

struct RunOptions {
  compiler::CompileOptions compile;  // Those that made the Executable. The Profile records them.
  bool traced = false;
  Parallelism parallelism;
};

// Throws an Error that names the source of each op that cannot run.
Profile run(const compiler::Executable& executable, const sim::Board& board, const RunOptions& options);

BoardSummary summarize(const sim::Board& board);

}  // namespace tensim::runtime
