// Boards as `tensim devices` shows them.
#pragma once

#include <span>
#include <string>

#include "sim/board/board.h"

namespace tensim::viz {

std::string board_list(std::span<const sim::Board> boards, size_t width);

// The floor plan in NoC0 coordinates, with a legend and the main figures.
std::string board_report(const sim::Board& board, size_t width);

}  // namespace tensim::viz
