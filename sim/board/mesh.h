// How a model's mesh lies on a board's chips.
#pragma once

#include <optional>

#include "sim/board/board.h"

namespace tensim::sim {

inline constexpr int kMostChips = 256;

struct MeshFit {
  // All of the board's chips: as they are cabled, transposed, or as one line that winds through them. The model's mesh
  // is its top left corner.
  MeshShape whole;
  std::array<bool, 2> closed{};  // By axis of the model's mesh: its chips form a ring.
};

// Throws an Error that says what would fit.
MeshFit fit_mesh(const Board& board, MeshShape mesh);

// From "2x4". Unset unless it is two numbers, for at most kMostChips.
std::optional<MeshShape> parse_mesh(std::string_view text);

}  // namespace tensim::sim
