#include "runtime/device_profile/choose_board.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "base/error.h"
#include "runtime/device_profile/attributes.h"
#include "sim/board/compute_grid.h"

namespace tensim::runtime {
namespace {

struct Evidence {
  std::string board;  // A name, or the JSON of a board.
  bool is_ours = false;
  std::string architecture;
  std::set<int> chips;
  int available_cores = 0;
  int most_cores_used = 0;
  GridSize reach{1, 1};  // Holds every core that had work or a shard.
  GridSize asked{1, 1};  // Also holds the grids of program configs, which older versions let exceed the chip.
};

GridSize holding(GridSize a, GridSize b) { return {std::max(a.x, b.x), std::max(a.y, b.y)}; }
bool holds(GridSize whole, GridSize part) { return holding(whole, part) == whole; }

void extend(Evidence& evidence, const Attributes& attributes) {
  std::vector<CoreRange> ranges = attributes["worker_grid"].core_ranges();
  const Attribute memory = attributes.any({"output_mem_config", "output_memory_config", "memory_config"});
  if (const auto shard = memory.shard_spec(); shard && !memory.contains("DRAM"))
    ranges.push_back(shard->bounding_box());
  for (const CoreRange& range : ranges) evidence.reach = holding(evidence.reach, {range.last.x + 1, range.last.y + 1});
  evidence.asked = holding(evidence.asked, evidence.reach);
  if (const auto grid = attributes.any({"program_config", "config"})["compute_with_storage_grid_size"].grid_size())
    evidence.asked = holding(evidence.asked, *grid);
}

Evidence gather(const OpRecords& records) {
  Evidence evidence;
  std::set<const OpRecord*> seen;
  for (const OpRecord& record : records) {
    if (!seen.insert(&record).second) continue;
    if (evidence.architecture.empty()) evidence.architecture = record.architecture;
    if (evidence.board.empty() || (evidence.board == kBoardOfFirstRow && !record.board.empty()))
      evidence.board = record.board;
    evidence.is_ours |= !record.spec.empty();
    evidence.available_cores = std::max(evidence.available_cores, record.available_cores);
    if (record.kind == RowKind::DeviceOp) evidence.chips.insert(record.chip);
    evidence.most_cores_used = std::max(evidence.most_cores_used, record.cores);
    try {
      extend(evidence, Attributes(record.attributes));
    } catch (const Error&) {
      continue;  // The row is no evidence. Its fault is reported when it is read.
    }
  }
  return evidence;
}

// The smallest grid with that many cores that holds `reach`; the squarest, then the widest, among equals.
std::optional<GridSize> smallest_grid(int cores, GridSize reach, GridSize largest) {
  const auto rank = [](GridSize grid) { return std::tuple(grid.cores(), std::abs(grid.x - grid.y), grid.y); };
  std::optional<GridSize> best;
  for (int x = std::min(reach.x, largest.x); x <= largest.x; ++x) {
    for (int y = std::min(reach.y, largest.y); y <= largest.y; ++y) {
      if (x * y >= cores && (!best || rank({x, y}) < rank(*best))) best = GridSize{x, y};
    }
  }
  return best;
}

// The grid of exactly as many cores as the chip is said to have had, if the rows allow one.
std::optional<GridSize> stated_grid(const Evidence& evidence, const sim::Board& board) {
  const GridSize all = sim::tensix_grid(board);
  const auto rank = [&](GridSize grid) {
    return std::tuple(!holds(grid, evidence.asked), grid != board.grid, !holds(board.largest_grid, grid),
                      std::abs(grid.x - grid.y), grid.y);
  };
  std::optional<GridSize> best;
  for (int x = 1; x <= all.x; ++x) {
    const GridSize grid{x, evidence.available_cores / x};
    if (grid.cores() != evidence.available_cores || !holds(grid, evidence.reach) || !holds(all, grid)) continue;
    if (!best || rank(grid) < rank(*best)) best = grid;
  }
  return best;
}

// Unset if the chip has too few cores, even with none harvested.
std::optional<GridSize> choose_grid(const Evidence& evidence, const sim::Board& board) {
  if (evidence.available_cores > 0) {
    const std::optional<GridSize> grid = stated_grid(evidence, board);
    return grid ? grid : smallest_grid(evidence.available_cores, evidence.asked, sim::tensix_grid(board));
  }
  const int cores = evidence.most_cores_used;
  if (cores == 0 || (cores == board.grid.cores() && holds(board.grid, evidence.reach))) return board.grid;
  const GridSize all = sim::tensix_grid(board);
  const GridSize needed = holding(board.largest_grid, evidence.reach);
  const std::optional<GridSize> grid =
      smallest_grid(cores, evidence.asked, {std::min(needed.x, all.x), std::min(needed.y, all.y)});
  return grid ? grid : smallest_grid(cores, evidence.reach, all);
}

// The board that tensim wrote into its own export.
std::optional<sim::Board> exported_board(const std::string& cell) {
  if (cell.empty()) return std::nullopt;
  if (cell.starts_with('{')) return sim::parse_board(cell, kBoardColumn);
  if (cell == kBoardOfFirstRow)
    throw Error("the row that held the board in {} is gone. Export it again, or give --device", kBoardColumn);
  if (std::ranges::count(sim::board_names(), cell) == 0)
    throw Error("{} is \"{:.40}\", which is no board. Give one with --device", kBoardColumn, cell);
  return sim::load_board(cell);
}

BoardChoice choose_model(const Evidence& evidence, const std::optional<sim::Board>& named) {
  const std::string& architecture = evidence.architecture;
  if (named && (architecture.empty() || named->architecture.starts_with(architecture))) return {*named};
  const auto overruled = [&](const sim::Board& board) {
    return fmt::format("The file is from a {} chip and {} is not one, so {} is used.", architecture, named->name,
                       board.name);
  };
  if (const std::optional<sim::Board> board = exported_board(evidence.board))
    return {*board, named ? std::vector{overruled(*board)} : std::vector<std::string>()};
  if (architecture.empty()) {
    sim::Board board = sim::load_board("n150");
    if (evidence.most_cores_used > board.largest_grid.cores()) board = sim::load_board("p150");
    return {board,
            {fmt::format("The file does not name its chip, so {} is assumed. --device names another.", board.name)}};
  }
  if (!architecture.starts_with("wormhole") && architecture != "blackhole") {
    throw Error(
        "DEVICE ARCH is \"{:.40}\", for which there is no board. Give a board file of that architecture with --device",
        architecture);
  }
  const int cores = evidence.available_cores;
  BoardChoice choice{sim::load_board(usual_board(architecture == "blackhole", evidence.chips.size(), cores))};
  if (named) {
    choice.notes.push_back(overruled(choice.board));
  } else if (evidence.is_ours) {
    choice.notes.push_back(fmt::format(
        "The file was exported from a changed board, and does not hold it, so {} is assumed. --device names another.",
        choice.board.name));
  } else if (evidence.chips.size() > 1) {
    choice.notes.push_back(
        fmt::format("For that many chips, {} is assumed. --device names another.", choice.board.name));
  } else if (choice.board.name != "n150" && choice.board.name != "p150") {
    choice.notes.push_back(
        fmt::format("For {} cores, {} is assumed. --device names another.", cores, choice.board.name));
  } else if (architecture == "blackhole") {
    choice.notes.emplace_back(
        "The file does not tell a p150 from a p100a, so p150 is assumed. --device names another.");
  }
  return choice;
}

}  // namespace

// Only a Galaxy's chips, and an early p150's, have more cores than the usual board's.
const char* usual_board(bool is_blackhole, size_t chips, int cores) {
  if (!is_blackhole) return chips > 8 || cores > 64 ? "galaxy" : chips == 1 ? "n150" : chips == 2 ? "n300" : "t3000";
  if (chips > 8 || cores == 120) return "bh_galaxy";
  if (chips == 1) return cores > 120 ? "p150_130" : "p150";
  if (chips > 4) return "p150x8";
  return cores > 120 ? "p150x4" : chips == 2 ? "p300" : "quietbox2";
}

BoardChoice choose_board(const OpRecords& records, const std::optional<sim::Board>& named,
                         std::optional<GridSize> grid) {
  const Evidence evidence = gather(records);
  BoardChoice choice = choose_model(evidence, named);
  const sim::Board& board = choice.board;
  if (!grid) grid = choose_grid(evidence, board);
  if (!grid) {
    grid = sim::tensix_grid(board);
    choice.notes.push_back(fmt::format("The file's chip had {} cores, and that of {} has only {}.",
                                       std::max(evidence.available_cores, evidence.most_cores_used), board.name,
                                       grid->cores()));
  }
  if (!holds(board.largest_grid, *grid)) {
    choice.notes.push_back(fmt::format("{} has {}x{} cores for ops, so its harvesting is changed to give {}x{}.",
                                       board.name, board.largest_grid.x, board.largest_grid.y, grid->x, grid->y));
  }
  choice.board = sim::with_room_for(board, *grid);
  // An n300 that showed 8x7 cores dispatched on Tensix. A board that was written out says so itself.
  if (!evidence.board.starts_with('{'))
    choice.board = sim::with_dispatch_cores(board, sim::dispatch_cores_for_grid(board));
  return choice;
}

}  // namespace tensim::runtime
