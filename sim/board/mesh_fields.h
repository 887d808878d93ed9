// Reads the parts of a board file that join chips: "ethernet" and "mesh". A board of one chip needs neither.
#pragma once

#include "base/json_fields.h"
#include "sim/board/board.h"

namespace tensim::sim {

// After the floor plan.
void read_mesh(JsonFields& file, Board& board);

}  // namespace tensim::sim
