// Puts a user's kernel in place of the ops that an override names. Only the time changes: the values stay theirs.
#pragma once

#include "compiler/cost_model.h"

namespace tensim::compiler {

// Ops that name the same kernel, and feed each other, become one launch of it. It finds their tensors where they were
// placed. Throws an Error if it has other tensors, or its buffers run into one in L1.
void stand_in(Executable& executable, const std::vector<Override>& overrides, CostModel& costs);

}  // namespace tensim::compiler
