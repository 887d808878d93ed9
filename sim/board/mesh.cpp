#include "sim/board/mesh.h"

#include <fmt/format.h>

#include <charconv>

#include "base/error.h"

namespace tensim::sim {
namespace {

bool holds(MeshShape whole, MeshShape part) { return part.rows <= whole.rows && part.columns <= whole.columns; }

// A path through every chip of a grid returns to its start only if their number is even.
bool winds_back(MeshShape cabled) { return std::min(cabled.rows, cabled.columns) > 1 && cabled.chips() % 2 == 0; }

std::optional<MeshFit> try_fit(const MeshConfig& board, MeshShape mesh) {
  const MeshShape cabled = board.shape;
  const bool closes = winds_back(cabled);
  for (MeshFit fit :
       {MeshFit{cabled, board.wraps}, MeshFit{{cabled.columns, cabled.rows}, {board.wraps[1], board.wraps[0]}},
        MeshFit{{1, cabled.chips()}, {false, closes}}, MeshFit{{cabled.chips(), 1}, {closes, false}}}) {
    if (!holds(fit.whole, mesh)) continue;
    for (const int axis : {0, 1}) fit.closed.at(axis) &= mesh.size(axis) == fit.whole.size(axis) && mesh.size(axis) > 2;
    return fit;
  }
  return std::nullopt;
}

}  // namespace

MeshFit fit_mesh(const Board& board, MeshShape mesh) {
  if (const std::optional<MeshFit> fit = try_fit(board.mesh, mesh)) return *fit;
  std::vector<std::string> others;
  for (const std::string& name : board_names()) {
    if (try_fit(load_board(name).mesh, mesh)) others.push_back(name);
  }
  const MeshShape cabled = board.mesh.shape;
  throw Error("a mesh of {} does not fit {}, which {}. {}", to_string(mesh), board.name,
              cabled.chips() == 1 ? "has one chip"
                                  : fmt::format("takes up to {}, either way round, or a line of up to 1x{}",
                                                to_string(cabled), cabled.chips()),
              others.empty() ? "A board file can describe a larger mesh"
                             : fmt::format("It would fit {}", fmt::join(others, ", ")));
}

std::optional<MeshShape> parse_mesh(std::string_view text) {
  const auto side = [](std::string_view digits) {
    int size = 0;
    const char* const end = std::from_chars(digits.data(), digits.data() + digits.size(), size).ptr;
    return end == std::to_address(digits.end()) && size <= kMostChips ? std::max(size, 0) : 0;
  };
  const size_t cross = text.find_first_of("xX");
  if (cross == std::string_view::npos) return std::nullopt;
  const MeshShape mesh{side(text.substr(0, cross)), side(text.substr(cross + 1))};
  return mesh.chips() > 0 && mesh.chips() <= kMostChips ? std::optional(mesh) : std::nullopt;
}

}  // namespace tensim::sim
