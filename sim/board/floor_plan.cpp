#include "sim/board/floor_plan.h"

#include <algorithm>
#include <sstream>

#include "sim/noc/torus.h"

namespace tensim::sim {
namespace {

constexpr int kMostBanks = 64;

std::optional<TileKind> kind_of(const std::string& label) {
  static const std::map<std::string, TileKind> kKinds = {
      {".", TileKind::Router}, {"T", TileKind::Tensix},     {"D", TileKind::Dram},     {"E", TileKind::Ethernet},
      {"P", TileKind::Pcie},   {"A", TileKind::Management}, {"S", TileKind::Security}, {"C", TileKind::Cpu}};
  const auto kind = kKinds.find(label.substr(0, label.find_last_not_of("0123456789") + 1));
  if (kind == kKinds.end() || label.size() > 3) return std::nullopt;
  return kind->second;
}

void read_tiles(JsonFields& file, Board& board) {
  const std::vector<std::string> rows = file.texts("floor_plan", kLongestNocSide - 1);
  for (const std::string& row : rows) {
    std::istringstream labels(row);
    int width = 0;
    for (std::string label; labels >> label; ++width) {
      const std::optional<TileKind> kind = kind_of(label);
      if (!kind) file.fail("floor_plan", "row {}: '{}' is not T, Dn, En, P, A, S, C or .", board.noc_size.y, label);
      board.tiles.push_back({*kind, TileUse::Active, label});
    }
    if (board.noc_size.y == 0) board.noc_size.x = width;
    if (width != board.noc_size.x) {
      file.fail("floor_plan", "row {} has {} tiles, and row 0 has {}", board.noc_size.y, width, board.noc_size.x);
    }
    ++board.noc_size.y;
  }
  if (board.noc_size.x >= kLongestNocSide) file.fail("floor_plan", "more than {} columns", kLongestNocSide - 1);
}

FloorTile& tile_at(Board& board, int x, int y) { return board.tiles[y * board.noc_size.x + x]; }

// Tensix must fill the crossings of their rows and columns, or logical coordinates would have holes.
void find_workers(JsonFields& file, Board& board) {
  std::set<int> columns;
  std::set<int> rows;
  for (int i = 0; i < std::ssize(board.tiles); ++i) {
    if (board.tiles[i].kind != TileKind::Tensix) continue;
    columns.insert(i % board.noc_size.x);
    rows.insert(i / board.noc_size.x);
  }
  if (rows.empty()) file.fail("floor_plan", "has no Tensix (T)");
  for (const int y : rows) {
    for (const int x : columns) {
      if (tile_at(board, x, y).kind == TileKind::Tensix) continue;
      file.fail("floor_plan", "({},{}) lies in a row and a column of Tensix, so it must be one", x, y);
    }
  }
  board.worker_columns.assign(columns.begin(), columns.end());
  board.worker_rows.assign(rows.begin(), rows.end());
}

// Takes a row or column of Tensix out of the workers.
void set_aside(Board& board, bool is_row, int line, TileUse use) {
  for (const int other : is_row ? board.worker_columns : board.worker_rows) {
    (is_row ? tile_at(board, other, line) : tile_at(board, line, other)).use = use;
  }
  std::erase(is_row ? board.worker_rows : board.worker_columns, line);
}

void harvest_lines(JsonFields& harvested, Board& board, bool is_row) {
  const std::string key = is_row ? "rows" : "columns";
  const std::vector<int>& lines = is_row ? board.worker_rows : board.worker_columns;
  for (const int line : harvested.indices(key, is_row ? board.noc_size.y : board.noc_size.x)) {
    if (std::ranges::count(lines, line) == 0) harvested.fail(key, "{} holds no Tensix", line);
    set_aside(board, is_row, line, TileUse::Harvested);
  }
  if (lines.empty()) harvested.fail(key, "leaves no Tensix");
}

void place_dispatch(JsonFields& file, Board& board) {
  const std::string place = file.text("dispatch_cores");
  if (place == "ethernet") return;
  if (place != "row" && place != "column") {
    file.fail("dispatch_cores", "expected 'row', 'column' or 'ethernet', found '{}'", place);
  }
  const std::vector<int>& lines = place == "row" ? board.worker_rows : board.worker_columns;
  if (lines.size() == 1) file.fail("dispatch_cores", "leaves no Tensix for ops");
  set_aside(board, place == "row", lines.back(), TileUse::Dispatch);
}

// The first worker that NoC0 brings a bank's data to, unless another bank has taken it.
LogicalCore nearest_free_worker(const Board& board, NocCoord endpoint) {
  const Torus torus(board.noc_size);
  const auto cost = [&](LogicalCore core) {
    const bool taken = std::ranges::count(board.dram.banks, core, &DramBank::reader) > 0;
    const NocCoord at = board.position(core);
    return std::tuple(taken, at.y != endpoint.y, torus.hops(NocId::Noc0, endpoint, at));
  };
  LogicalCore best;
  for (int i = 0; i < board.grid.cores(); ++i) {
    const LogicalCore core{i % board.grid.x, i / board.grid.x};
    if (cost(core) < cost(best)) best = core;
  }
  return best;
}

void read_banks(JsonFields& dram, JsonFields& harvested, Board& board) {
  std::vector<JsonFields> banks = dram.objects("banks", kMostBanks);
  const std::vector<int> off = harvested.indices("dram_banks", static_cast<int>(banks.size()));
  std::set<std::string> live_groups;
  for (int index = 0; index < std::ssize(banks); ++index) {
    DramBank bank;
    for (const int noc : {0, 1}) {
      const std::string key = fmt::format("noc{}", noc);
      const GridSize at = banks[index].pair(key, 0, {board.noc_size.x - 1, board.noc_size.y - 1});
      bank.endpoint[noc] = {at.x, at.y};
      if (tile_at(board, at.x, at.y).kind != TileKind::Dram) {
        banks[index].fail(key, "({},{}) is not a DRAM tile of the floor plan", at.x, at.y);
      }
    }
    banks[index].finish();
    if (std::ranges::count(off, index) > 0) continue;
    live_groups.insert(board.tile(bank.endpoint[0]).label);
    bank.reader = nearest_free_worker(board, bank.endpoint[0]);
    board.dram.banks.push_back(bank);
  }
  if (board.dram.banks.empty()) dram.fail("banks", "no bank is left");
  for (FloorTile& tile : board.tiles) {
    if (tile.kind == TileKind::Dram && !live_groups.contains(tile.label)) tile.use = TileUse::Harvested;
  }
}

}  // namespace

void read_floor_plan(JsonFields& file, JsonFields& dram, Board& board) {
  read_tiles(file, board);
  find_workers(file, board);
  JsonFields harvested = file.object("harvested");
  harvest_lines(harvested, board, /*is_row=*/true);
  harvest_lines(harvested, board, /*is_row=*/false);
  place_dispatch(file, board);
  board.grid =
      board.largest_grid = {static_cast<int>(board.worker_columns.size()), static_cast<int>(board.worker_rows.size())};
  read_banks(dram, harvested, board);
  harvested.finish();
  if (file.has("grid")) board = board.with_grid(file.pair("grid", 1, board.largest_grid));
}

Board Board::with_grid(GridSize smaller) const {
  if (smaller.x < 1 || smaller.y < 1 || smaller.x > largest_grid.x || smaller.y > largest_grid.y) {
    throw Error("a grid of {}x{} does not fit {}, whose compute grid is {}x{}", smaller.x, smaller.y, name,
                largest_grid.x, largest_grid.y);
  }
  Board board = *this;
  board.grid = smaller;
  for (int i = 0; i < largest_grid.cores(); ++i) {
    const LogicalCore core{i % largest_grid.x, i / largest_grid.x};
    const NocCoord at = position(core);
    tile_at(board, at.x, at.y).use = core.x < smaller.x && core.y < smaller.y ? TileUse::Active : TileUse::Spare;
  }
  board.dram.banks.clear();
  for (DramBank bank : dram.banks) {
    bank.reader = nearest_free_worker(board, bank.endpoint[0]);
    board.dram.banks.push_back(bank);
  }
  return board;
}

}  // namespace tensim::sim
