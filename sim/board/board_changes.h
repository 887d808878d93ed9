// A board with some of its numbers changed, to ask what an imagined chip would do.
#pragma once

#include <span>

#include "sim/board/board.h"

namespace tensim::sim {

struct BoardChange {
  std::string key;  // As in a board file, with dots between levels: "dram.bank_gb_per_s".
  double value = 0;
};

// Throws an Error for a key that is not a number of the board, or a value out of its range.
Board load_board(std::string_view name_or_path, std::span<const BoardChange> changes);

}  // namespace tensim::sim
