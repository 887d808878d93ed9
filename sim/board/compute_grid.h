// The same board with another compute grid: with dispatch elsewhere, or with fewer cores harvested.
#pragma once

#include <optional>

#include "sim/board/board.h"

namespace tensim::sim {

std::string_view to_string(DispatchCores cores);  // As in a board file.
std::optional<DispatchCores> parse_dispatch_cores(std::string_view text);

DispatchCores dispatch_cores(const Board& board);

// The board as TTNN opens it when it is asked for these cores. Throws an Error if TTNN would refuse.
Board with_dispatch_cores(const Board& board, DispatchCores cores);

// What to ask TTNN for: the board's own choice, unless another gives exactly its smaller grid.
DispatchCores dispatch_cores_for_grid(const Board& board);

// All the Tensix of the floor plan, harvested or not.
GridSize tensix_grid(const Board& board);

// The board with that grid. If it has too few cores, harvested ones come back, and then dispatch moves.
// Throws an Error if the floor plan has too few.
Board with_room_for(const Board& board, GridSize grid);

}  // namespace tensim::sim
