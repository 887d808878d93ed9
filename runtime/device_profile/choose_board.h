// The board and the compute grid on which a device profile was taken.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/device_profile/ops_csv.h"
#include "sim/board/board.h"

namespace tensim::runtime {

struct BoardChoice {
  sim::Board board;
  std::vector<std::string> notes;  // What had to be assumed.
};

// The file's architecture wins over `named`, which then only tells boards of that architecture apart.
// The grid is the file's unless `grid` is given. If the board has too few cores for it, fewer are harvested.
BoardChoice choose_board(const OpRecords& records, const std::optional<sim::Board>& named,
                         std::optional<GridSize> grid);

// The built-in board that most likely has that many chips, each with that many cores for ops.
const char* usual_board(bool is_blackhole, size_t chips, int cores);

}  // namespace tensim::runtime
