// What each position of a floor plan is called.
#pragma once

#include <optional>

#include "sim/board/board.h"

namespace tensim::viz {

struct Symbol {
  std::string text;
  std::string legend_text;
  std::string meaning;
  std::optional<size_t> bank;
};

Symbol symbol_at(const sim::Board& board, NocCoord at);

// Unset unless it is a core of the compute grid.
std::optional<LogicalCore> core_at(const sim::Board& board, NocCoord at);

}  // namespace tensim::viz
