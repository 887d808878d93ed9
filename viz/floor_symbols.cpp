#include "viz/floor_symbols.h"

#include <fmt/format.h>

#include <algorithm>

namespace tensim::viz {

using sim::TileKind;
using sim::TileUse;

Symbol symbol_at(const sim::Board& board, NocCoord at) {
  const auto plain = [](const char* text, const char* meaning) { return Symbol{text, text, meaning}; };
  const sim::FloorTile& tile = board.tile(at);
  if (tile.use == TileUse::Harvested) return plain("x", "harvested: switched off, but still routes");
  if (tile.use == TileUse::Dispatch) return plain("fd", "Tensix core that runs fast dispatch");
  if (tile.use == TileUse::Spare) return plain("t", "Tensix core outside the compute grid");
  switch (tile.kind) {
    case TileKind::Tensix: return plain("T", "Tensix core of the compute grid");
    case TileKind::Ethernet: return plain("eth", "Ethernet");
    case TileKind::Pcie: return plain("pci", "PCIe");
    case TileKind::Management: return plain("arc", "management processor");
    case TileKind::Security: return plain("sec", "security processor");
    case TileKind::Cpu: return plain("cpu", "RISC-V CPU cluster");
    case TileKind::Router: return plain(".", "router only");
    case TileKind::Dram: break;
  }
  // NoC1 may reach a bank at another tile of the same controller.
  for (const size_t noc : {0, 1}) {
    const auto bank = std::ranges::find(board.dram.banks, at,
                                        [&](const sim::DramBank& candidate) { return candidate.endpoint.at(noc); });
    if (bank == board.dram.banks.end()) continue;
    const auto number = bank - board.dram.banks.begin();
    if (noc == 0) return {fmt::format("D{}", number), "Dn", "DRAM bank n", number};
    return {fmt::format("d{}", number), "dn", "DRAM bank n, as NoC1 reaches it", number};
  }
  return plain("d", "DRAM port that no bank uses");
}

std::optional<LogicalCore> core_at(const sim::Board& board, NocCoord at) {
  const auto place = [](const std::vector<int>& all, int value) {
    return static_cast<int>(std::ranges::find(all, value) - all.begin());
  };
  const LogicalCore core{place(board.worker_columns, at.x), place(board.worker_rows, at.y)};
  return core.x < board.grid.x && core.y < board.grid.y ? std::optional(core) : std::nullopt;
}

}  // namespace tensim::viz
