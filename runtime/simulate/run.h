// Runs an Executable on a simulated board.
#pragma once

#include "runtime/profile/profile.h"
#include "runtime/silicon/target.h"
#include "runtime/simulate/simulations.h"

namespace tensim::runtime {

struct RunOptions {
  compiler::CompileOptions compile;  // Those that made the Executable. The Profile records them.
  bool traced = false;
  Parallelism parallelism;
  bool first_iteration = true;  // Also simulate what is evaluated once.
  Target target;
  bool auto_mesh = false;  // The fastest mesh of all the board's chips, in place of `compile.mesh`.
  bool exact = false;      // No skipping ahead.
};

// For compiling with these options. The simulations must outlive it.
compiler::Timing timing_of(Simulations& simulations, const RunOptions& options, bool explaining = false);

// Throws an Error that names the source of each op that cannot run. It leaves the disk's cache alone.
Profile run(const compiler::Executable& executable, const sim::Board& board, const RunOptions& options);
// The same, with what has already been simulated. Their parallelism and exactness take the place of those in `options`.
Profile run(const compiler::Executable& executable, Simulations& simulations, const RunOptions& options);

// The parts of that, for a Profile of ops that were not compiled here. `schedule` sets its times and bounds.
Simulation describe(const kernels::DeviceOp& op, const sim::RunStats& stats, const sim::Board& board);
void schedule(Profile& profile, const sim::Board& board);

BoardSummary summarize(const sim::Board& board);

}  // namespace tensim::runtime
