// Where a language model's new tokens stand in their caches, which decides how much attention reads.
#pragma once

#include "compiler/executable.h"

namespace tensim::runtime {

// The steps that an Executable with a position or chunks runs: those of each chunk in turn, with attention where that
// chunk is. A cache that is shorter than the position is a window's, and is read whole.
compiler::Executable positioned(const compiler::Executable& executable, const sim::Board& board);

}  // namespace tensim::runtime
