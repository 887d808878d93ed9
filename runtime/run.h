// Runs an Executable on a simulated board.
#pragma once

#include "runtime/profile.h"
#include "runtime/simulations.h"

namespace tensim::runtime {

struct RunOptions {
  compiler::CompileOptions compile;  // Those that made the Executable. The Profile records them.
  bool traced = false;
  Parallelism parallelism;
  bool first_iteration = true;  // Also simulate what is evaluated once.
};

// Throws an Error that names the source of each op that cannot run.
Profile run(const compiler::Executable& executable, const sim::Board& board, const RunOptions& options);
// The same, with what has already been simulated. Their parallelism takes the place of that in `options`.
Profile run(const compiler::Executable& executable, Simulations& simulations, const RunOptions& options);

// For a model whose graphs run one after another, with Python between them. Its DRAM peak is the sum of theirs.
compiler::Executable in_sequence(const std::vector<const compiler::Executable*>& graphs);

BoardSummary summarize(const sim::Board& board);

}  // namespace tensim::runtime
