// Carries the note that an op is timed as something else from the pass that knows it to the op's Step.
#pragma once

#include <string>

#include "compiler/dialects/mlir.h"

namespace tensim::compiler {

// The note is a part of the location, so every op that is made from this one has it too.
// `text` is a clause such as "a cumulative product is timed as a sum".
Location with_approximation(Location location, StringRef text);
void note_approximation(Operation* op, StringRef text);

// All that were noted, parted by "; ".
std::string noted_approximations(Location location);

}  // namespace tensim::compiler
