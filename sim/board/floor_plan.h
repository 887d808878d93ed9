// Reads a board's floor plan: its tiles, what is harvested, the compute grid and the DRAM banks.
#pragma once

#include "base/json_fields.h"
#include "sim/board/board.h"

namespace tensim::sim {

// `file` is the whole board file, and `dram` its section of that name.
void read_floor_plan(JsonFields& file, JsonFields& dram, Board& board);

}  // namespace tensim::sim
