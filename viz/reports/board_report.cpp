#include "viz/reports/board_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "viz/floor_symbols.h"
#include "viz/reports/table.h"

namespace tensim::viz {
namespace {

std::string floor_plan(const sim::Board& board) {
  struct Entry {
    std::string meaning;
    int count = 0;
  };
  std::map<std::string, Entry> legend;
  const size_t cell = board.noc_size.x <= 15 ? 5 : 4;
  std::string text = "  y\\x";
  for (int x = 0; x < board.noc_size.x; ++x) text += fmt::format("{:>{}}", x, cell);
  for (int y = 0; y < board.noc_size.y; ++y) {
    text += fmt::format("\n{:>5}", y);
    for (int x = 0; x < board.noc_size.x; ++x) {
      const Symbol symbol = symbol_at(board, {x, y});
      text += fmt::format("{:>{}}", symbol.text, cell);
      ++legend.try_emplace(symbol.legend_text, Entry{symbol.meaning}).first->second.count;
    }
  }
  std::vector<std::pair<std::string, Entry>> entries(legend.begin(), legend.end());
  std::ranges::sort(entries, {}, [](const auto& entry) { return std::pair(-entry.second.count, entry.first); });
  text += "\n\n";
  for (const auto& [symbol, entry] : entries)
    text += fmt::format("{:>5} {:>4}  {}\n", symbol, entry.count, entry.meaning);
  return text;
}

std::string mesh_plan(const sim::Board& board) {
  constexpr int kWidestDrawn = 12;
  const auto& [shape, links, wraps, host_chips] = board.mesh;
  std::string text = fmt::format(
      "  Mesh     {} such chips, of which {} on PCIe\n  Links    {} between neighbours for models, {:g} GB/s each way "
      "on each\n",
      to_string(shape), count_text(host_chips), links, board.ethernet.gb_per_s);
  for (const int axis : {0, 1}) {
    if (wraps.at(axis)) text += fmt::format("           Each {} closes into a ring\n", axis == 0 ? "column" : "row");
  }
  for (int row = 0; row < shape.rows && shape.columns <= kWidestDrawn; ++row) {
    text += "\n   ";
    for (int column = 0; column < shape.columns && row > 0; ++column) text += column == 0 ? "    |" : "       |";
    if (row > 0) text += "\n   ";
    for (int column = 0; column < shape.columns; ++column)
      text += fmt::format("{}[{:>3}]", column == 0 ? "  " : "---", row * shape.columns + column);
  }
  return text + "\n\n";
}

std::string grid_text(GridSize grid) { return fmt::format("{}x{}", grid.x, grid.y); }

}  // namespace

std::string board_list(std::span<const sim::Board> boards, size_t width) {
  Table table({{"Board", Content::Text},
               {"Chip", Content::Text},
               {"Mesh"},
               {"Grid"},
               {"Cores"},
               {"MHz"},
               {"DRAM"},
               {"Banks"},
               {"GB/s"}});
  for (const sim::Board& board : boards) {
    table.add({board.name, board.architecture, to_string(board.mesh.shape), grid_text(board.grid),
               count_text(board.grid.cores()), fmt::format("{:.0f}", board.clock_mhz), size_text(board.dram_size()),
               count_text(std::ssize(board.dram.banks)), fmt::format("{:.0f}", board.dram_gb_per_s())});
  }
  return table.render(width) +
         "\nThe figures are for each chip.\n`tensim devices BOARD` draws a board. A JSON file works wherever a name "
         "does.\n";
}

std::string board_report(const sim::Board& board, size_t width) {
  std::string text = paragraph(fmt::format("{}: {}", board.name, board.description), width) + '\n';
  text += paragraph(fmt::format("  Chip     {} at {:.0f} MHz", board.architecture, board.clock_mhz), width);
  text += fmt::format("  Compute  {} grid of {}", grid_text(board.grid), count_text(board.grid.cores(), "core"));
  if (board.largest_grid != board.grid) text += fmt::format("; --grid takes up to {}", grid_text(board.largest_grid));
  text += fmt::format("\n  L1       {} on each core, of which {} are free\n", to_string(board.l1_size),
                      to_string(board.l1_free()));
  text += fmt::format("  DRAM     {} in {}, {:.0f} GB/s at peak\n", size_text(board.dram_size()),
                      count_text(std::ssize(board.dram.banks), "bank"), board.dram_gb_per_s());
  text += fmt::format("  PCIe     {:.1f} GB/s to the device, {:.1f} GB/s from it\n\n", board.pcie.to_device_gb_per_s,
                      board.pcie.from_device_gb_per_s);
  return text + (board.mesh.shape.chips() > 1 ? mesh_plan(board) : "") + floor_plan(board);
}

}  // namespace tensim::viz
