// Whole-chip DRAM bandwidth by where the cores are and which NoC they use. Only link contention tells these apart.
#include <fmt/core.h>

#include <random>

#include "kernels/common/work_split.h"
#include "published.h"
#include "sim/chip.h"

namespace tensim::accuracy {
namespace {

constexpr Bytes kEach{1 << 20};

struct Pairing {
  LogicalCore core;
  int bank;
};

// Reads keep two packets in flight, as the test's description advises.
sim::Kernel stream(sim::DataMover& core, int bank, bool writes) {
  constexpr Bytes kPacket{8192};
  const sim::NocAddress address = sim::NocAddress::in_dram(bank);
  if (writes) core.noc_async_write(address, kEach);
  for (int packet = 0; packet < kEach / kPacket + 2 && !writes; ++packet) {
    co_await core.noc_async_read_barrier(packet % 2);
    if (packet < kEach / kPacket) core.noc_async_read(address, kPacket, packet % 2);
  }
  co_await core.noc_async_write_barrier();
}

double gb_per_s(const sim::Board& board, const std::vector<Pairing>& pairings, bool writes, NocId noc) {
  sim::Chip chip(board);
  for (const auto& [at, bank] : pairings) {
    sim::DataMover& core = chip.data_mover(at, sim::Risc::Brisc, noc);
    core.thread().start(stream(core, bank, writes));
  }
  return static_cast<double>((kEach * std::ssize(pairings)).count) / board.to_ns(chip.run().duration);
}

// The published test may use any Tensix, and any of a bank's three endpoints.
sim::Board whole_chip() {
  sim::Board whole = board("n150");
  whole.worker_rows = {1, 2, 3, 4, 5, 7, 8, 9, 10, 11};
  whole.grid = whole.largest_grid = {8, 10};
  return whole;
}

// Each bank gets a row to itself where it can, and otherwise the half of it that its data reaches first.
std::vector<Pairing> well_placed(const sim::Board& board, int per_bank, bool writes, NocId noc) {
  std::vector<Pairing> pairings;
  for (int bank = 0; bank < std::ssize(board.dram.banks); ++bank) {
    const NocCoord endpoint = board.dram.banks[bank].endpoint[0];
    const auto row = static_cast<int>(std::ranges::find(board.worker_rows, endpoint.y) - board.worker_rows.begin());
    const bool left_half = (endpoint.x == 0) == (writes == (noc == NocId::Noc1));
    for (int i = 0; i < per_bank; ++i) pairings.push_back({{(left_half ? 0 : 4) + i, row}, bank});
  }
  return pairings;
}

// The published pairing is one unknown draw, so this is the mean over several.
double random_gb_per_s(const sim::Board& board, int cores, bool writes, NocId noc) {
  constexpr int kDraws = 16;
  std::minstd_rand random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat.
  double total = 0;
  for (int draw = 0; draw < kDraws; ++draw) {
    std::vector<LogicalCore> shuffled;
    for (int i = 0; i < board.grid.cores(); ++i) {
      shuffled.push_back(kernels::nth_core(i, board.grid, kernels::CoreOrder::AlongRows));
      std::swap(shuffled.back(), shuffled[random() % shuffled.size()]);
    }
    std::vector<Pairing> pairings;
    pairings.reserve(cores);
    for (int i = 0; i < cores; ++i) pairings.push_back({shuffled[i], i % 12});
    total += gb_per_s(board, pairings, writes, noc);
  }
  return total / kDraws;
}

using DramPlacement = PublishedData;

TEST_F(DramPlacement, EachCellIsWithinTwentyPercent) {
  const sim::Board chip = whole_chip();
  Score score("DRAM placement");
  for (const Row& row : read_table("dram/wh_isa_doc_dram_1.csv")) {
    if (!row.text("VC Allocation").starts_with("Static")) continue;
    const std::string& placement = row.text("# Tensix Tiles (↔ 12 DRAM channels)");
    const int cores = std::stoi(placement);
    const bool writes = row.text("Direction").ends_with("(write)");
    const NocId noc = row.text("NoC").ends_with('0') ? NocId::Noc0 : NocId::Noc1;
    const double simulated = placement.find("random") != std::string::npos
                                 ? random_gb_per_s(chip, cores, writes, noc)
                                 : gb_per_s(chip, well_placed(chip, cores / 12, writes, noc), writes, noc);
    score.add(fmt::format("{}, {}, {}", placement, row.text("Direction"), row.text("NoC")), simulated,
              row.number("Measured speed"));
  }
  EXPECT_LE(score.worst(), 0.20);
}

}  // namespace
}  // namespace tensim::accuracy
