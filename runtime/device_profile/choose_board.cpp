#include "runtime/device_profile/choose_board.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "runtime/device_profile/attributes.h"
#include "sim/error.h"

namespace tensim::runtime {
namespace {

struct Evidence {
  std::string board;
  std::string architecture;
  std::set<int> chips;
  int available_cores = 0;
  int most_cores_used = 0;
  GridSize reach{1, 1};  // Holds every core that an attribute names.
};

void extend(GridSize& reach, const Attributes& attributes) {
  std::vector<CoreRange> ranges = attributes["worker_grid"].core_ranges();
  const Attribute memory = attributes.any({"output_mem_config", "output_memory_config", "memory_config"});
  if (const auto shard = memory.shard_spec(); shard && !memory.contains("DRAM"))
    ranges.push_back(shard->bounding_box());
  if (const auto grid = attributes.any({"program_config", "config"})["compute_with_storage_grid_size"].grid_size()) {
    ranges.push_back({{0, 0}, {grid->x - 1, grid->y - 1}});
  }
  for (const CoreRange& range : ranges)
    reach = {std::max(reach.x, range.last.x + 1), std::max(reach.y, range.last.y + 1)};
}

Evidence gather(std::span<const OpRecord> records) {
  Evidence evidence;
  for (const OpRecord& record : records) {
    if (evidence.architecture.empty()) evidence.architecture = record.architecture;
    if (evidence.board.empty()) evidence.board = record.board;
    evidence.available_cores = std::max(evidence.available_cores, record.available_cores);
    if (record.kind == RowKind::DeviceOp) evidence.chips.insert(record.chip);
    evidence.most_cores_used = std::max(evidence.most_cores_used, record.cores);
    try {
      extend(evidence.reach, Attributes(record.attributes));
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

const char* usual_board(bool is_blackhole, size_t chips) {
  if (is_blackhole) return chips == 1 ? "p150" : chips == 2 ? "p300" : chips <= 4 ? "quietbox2" : "p150x8";
  return chips == 1 ? "n150" : chips == 2 ? "n300" : chips <= 8 ? "t3000" : "galaxy";
}

BoardChoice choose_model(const Evidence& evidence, const std::optional<sim::Board>& named) {
  const std::string& architecture = evidence.architecture;
  if (named && (architecture.empty() || named->architecture.starts_with(architecture))) return {*named};
  if (!named && std::ranges::count(sim::board_names(), evidence.board) > 0) return {sim::load_board(evidence.board)};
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
  BoardChoice choice{sim::load_board(usual_board(architecture == "blackhole", evidence.chips.size()))};
  if (named) {
    choice.notes.push_back(fmt::format("The file is from a {} chip and {} is not one, so {} is used.", architecture,
                                       named->name, choice.board.name));
  } else if (evidence.chips.size() > 1) {
    choice.notes.push_back(
        fmt::format("For that many chips, {} is assumed. --device names another.", choice.board.name));
  } else if (architecture == "blackhole") {
    choice.notes.emplace_back(
        "The file does not tell a p150 from a p100a, so p150 is assumed. --device names another.");
  }
  return choice;
}

}  // namespace

BoardChoice choose_board(std::span<const OpRecord> records, const std::optional<sim::Board>& named,
                         std::optional<GridSize> grid) {
  const Evidence evidence = gather(records);
  BoardChoice choice = choose_model(evidence, named);
  const sim::Board& board = choice.board;
  const int cores = evidence.available_cores > 0 ? evidence.available_cores : evidence.most_cores_used;
  if (!grid && (cores == 0 || cores == board.grid.cores())) grid = board.grid;
  if (!grid) grid = smallest_grid(cores, evidence.reach, board.largest_grid);
  if (!grid) {
    grid = board.largest_grid;
    choice.notes.push_back(
        fmt::format("The file's chip had {} cores, and {} has only {}.", cores, board.name, grid->cores()));
  }
  choice.board = board.with_grid(*grid);
  return choice;
}

}  // namespace tensim::runtime
