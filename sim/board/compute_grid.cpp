#include "sim/board/compute_grid.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "base/error.h"

namespace tensim::sim {
namespace {

using nlohmann::json;

constexpr std::array<std::string_view, 3> kNames = {"row", "column", "ethernet"};
constexpr std::array<std::string_view, 3> kPlaces = {"a row", "a column", "Ethernet"};

std::string_view place(DispatchCores cores) { return kPlaces.at(static_cast<size_t>(cores)); }

bool can_choose(const Board& board, DispatchCores cores) {
  return std::ranges::count(board.dispatch.core_choices, cores) > 0;
}

// Takes the first `count` out of a list of harvested lines, and returns how many more were wanted.
int restore(json& harvested, int count) {
  for (; count > 0 && !harvested.empty(); --count) harvested.erase(0);
  return count;
}

}  // namespace

std::string_view to_string(DispatchCores cores) { return kNames.at(static_cast<size_t>(cores)); }

std::optional<DispatchCores> parse_dispatch_cores(std::string_view text) {
  const auto found = std::ranges::find(kNames, text);
  return found == kNames.end() ? std::nullopt : std::optional(static_cast<DispatchCores>(found - kNames.begin()));
}

DispatchCores dispatch_cores(const Board& board) {
  return *parse_dispatch_cores(json::parse(board.config).at("dispatch_cores").get<std::string>());
}

Board with_dispatch_cores(const Board& board, DispatchCores cores) {
  if (cores == dispatch_cores(board)) return board;
  if (!can_choose(board, cores)) {
    std::vector<std::string_view> places;
    std::ranges::transform(board.dispatch.core_choices, std::back_inserter(places), place);
    throw Error("TTNN dispatches only on {} of {}, and not on {}", fmt::join(places, " or "), board.name, place(cores));
  }
  json config = json::parse(board.config);
  config["dispatch_cores"] = to_string(cores);
  config.erase("grid");
  const Board moved = parse_board(config.dump(), board.name);
  GridSize grid = moved.grid;
  // tt-metal's core descriptors leave an n150's ninth row idle.
  if (cores == DispatchCores::Ethernet && grid == GridSize{8, 9}) grid = {8, 8};
  if (board.grid != board.largest_grid) grid = {std::min(grid.x, board.grid.x), std::min(grid.y, board.grid.y)};
  return moved.with_grid(grid);
}

DispatchCores dispatch_cores_for_grid(const Board& board) {
  const DispatchCores own = dispatch_cores(board);
  if (own != DispatchCores::Ethernet || !can_choose(board, own)) return own;
  const auto [columns, rows] = board.largest_grid;
  if (board.grid == GridSize{columns, rows - 1} && can_choose(board, DispatchCores::Row)) return DispatchCores::Row;
  if (board.grid == GridSize{columns - 1, rows} && can_choose(board, DispatchCores::Column))
    return DispatchCores::Column;
  return own;
}

GridSize tensix_grid(const Board& board) {
  std::set<int> columns;
  std::set<int> rows;
  for (int index = 0; index < std::ssize(board.tiles); ++index) {
    if (board.tiles[index].kind != TileKind::Tensix) continue;
    columns.insert(index % board.noc_size.x);
    rows.insert(index / board.noc_size.x);
  }
  return {static_cast<int>(columns.size()), static_cast<int>(rows.size())};
}

Board with_room_for(const Board& board, GridSize grid) {
  if (grid.x <= board.largest_grid.x && grid.y <= board.largest_grid.y) return board.with_grid(grid);
  if (const GridSize all = tensix_grid(board); grid.x > all.x || grid.y > all.y) {
    throw Error("a grid of {}x{} does not fit {}, whose chip has {}x{} Tensix with none harvested", grid.x, grid.y,
                board.name, all.x, all.y);
  }
  json config = json::parse(board.config);
  config.erase("grid");
  const int columns_short = restore(config["harvested"]["columns"], grid.x - board.largest_grid.x);
  const int rows_short = restore(config["harvested"]["rows"], grid.y - board.largest_grid.y);
  if (rows_short > 0 || columns_short > 0) {
    const bool column_is_free = rows_short > 0 && columns_short < 0;
    config["dispatch_cores"] = to_string(column_is_free ? DispatchCores::Column : DispatchCores::Ethernet);
  }
  return parse_board(config.dump(), board.name).with_grid(grid);
}

}  // namespace tensim::sim
