// Replays the "Noc Estimator" sweeps, whose rows say exactly which cores sent what.
#include <fmt/core.h>

#include <cmath>
#include <set>

#include "calibration/cases.h"
#include "kernels/core/costs.h"
#include "kernels/core/work_split.h"
#include "sim/chip.h"

namespace tensim::calibration {
namespace {

using sim::DataMover;

constexpr std::string_view kPrefix = "Noc Estimator - ";

struct Sweep {
  std::vector<LogicalCore> masters;
  std::vector<LogicalCore> targets;  // Empty for DRAM.
  CoreRange rectangle;
  std::string mechanism = "unicast";
  bool writes = false;
  bool loopback = false;
  bool interleaved = false;
  int64_t each = 1;  // Transfers to each target.
  Bytes size;
  NocId noc = NocId::Noc0;
};

std::vector<LogicalCore> cores_of(GridSize grid) {
  std::vector<LogicalCore> cores;
  cores.reserve(grid.cores());
  for (int i = 0; i < grid.cores(); ++i) cores.push_back(kernels::nth_core(i, grid, kernels::CoreOrder::DownColumns));
  return cores;
}

void place_l1_pattern(const Row& row, GridSize grid, Sweep& sweep) {
  const std::string& pattern = row.text("Pattern");
  const int64_t count = row.integer("Number of subordinates");
  if (pattern.starts_with("one") && pattern.ends_with("one")) {
    sweep.targets = {row.text("Same axis") == "True" ? LogicalCore{0, 1} : LogicalCore{1, 1}};
    return;
  }
  const auto side = static_cast<int>(std::lround(std::sqrt(count)));
  GridSize area = count >= grid.cores() - 1 ? grid : GridSize{side, side};
  if (pattern.ends_with("row")) area = {grid.x, 1};
  if (pattern.ends_with("column")) area = {1, grid.y};
  sweep.rectangle = {{0, 0}, {area.x - 1, area.y - 1}};
  sweep.targets = cores_of(area);
  const bool outside = !sweep.loopback && count == area.cores();
  if (!pattern.starts_with("one")) {
    sweep.masters = sweep.targets;
  } else if (outside) {
    sweep.masters = {area.x < grid.x ? LogicalCore{area.x, 0} : LogicalCore{0, area.y % grid.y}};
  } else if (sweep.mechanism == "unicast") {
    std::erase(sweep.targets, LogicalCore{});
  }
  if (sweep.mechanism == "unicast") sweep.each /= std::ssize(sweep.targets);
}

// One DRAM file has its labels in the wrong columns, so the file's name says what those sweeps are.
Sweep sweep_of(const std::string& file, const Row& row, const sim::Board& board) {
  Sweep sweep{.masters = {{0, 0}},
              .writes = file.find(" to ") != std::string::npos,
              .interleaved = file.find("Interleaved") != std::string::npos,
              .each = row.integer("Number of Transactions"),
              .size = Bytes(row.integer("Transaction Size (bytes)")),
              .noc = static_cast<NocId>(row.integer("NoC Index"))};
  if (file.find("DRAM") == std::string::npos) {
    sweep.mechanism = row.text("Mechanism");
    sweep.loopback = row.text("Loopback") == "True";
    place_l1_pattern(row, board.grid, sweep);
  } else if (file.find("One") == std::string::npos) {
    sweep.masters = cores_of(board.grid);
  }
  return sweep;
}

sim::Kernel run_master(DataMover& core, const Sweep& sweep, const sim::Board& board, int64_t index, Cycles& start) {
  const auto transfer = [&](sim::NocAddress address) {
    sweep.writes ? core.noc_async_write(address, sweep.size) : core.noc_async_read(address, sweep.size);
  };
  // The cores of a DRAM sweep start when they have each read, from the first core, that all are ready.
  if (sweep.targets.empty() && sweep.masters.size() > 1) {
    core.noc_async_read(core.l1_of({0, 0}), Bytes(4));
    co_await core.noc_async_read_barrier();
  }
  start = std::min(start, core.clock().now());
  core.spend(kernels::step_cost(board, "profiler_zone"));
  const auto banks = std::ssize(board.dram.banks);
  if (sweep.mechanism != "unicast") {
    for (int64_t i = 0; i < sweep.each; ++i) {
      const bool linked = sweep.mechanism == "multicast_linked" && i + 1 < sweep.each;
      core.noc_async_write_multicast(sweep.rectangle, sweep.size, linked, sweep.loopback);
    }
  } else if (sweep.targets.empty()) {
    const Cycles address = sweep.interleaved ? kernels::interleaved_address_cost(board, banks) : Cycles();
    for (int64_t i = 0; i < sweep.each; ++i) {
      core.spend(address);
      transfer(sim::NocAddress::in_dram(static_cast<int>((index + (sweep.interleaved ? i : 0)) % banks)));
    }
  } else {
    for (const LogicalCore target : sweep.targets) {
      for (int64_t i = 0; i < sweep.each; ++i) transfer(core.l1_of(target));
    }
  }
  co_await (sweep.writes ? core.noc_async_write_barrier() : core.noc_async_read_barrier());
}

// The DRAM sweeps give the time until all cores are done, and the L1 sweeps the median core's.
double simulate(const Sweep& sweep, sim::Board board) {
  board.launch = {};
  sim::Chip chip(board);
  Cycles start{std::numeric_limits<double>::infinity()};
  for (int64_t i = 0; i < std::ssize(sweep.masters); ++i) {
    DataMover& core = chip.data_mover(sweep.masters[i], sim::Risc::Brisc, sweep.noc);
    core.thread().start(run_master(core, sweep, board, i, start));
  }
  std::vector<double> ends;
  for (const sim::CoreStats& core : chip.run().cores) ends.push_back((core.riscs[0]->end - start).count);
  std::ranges::sort(ends);
  return sweep.targets.empty() ? ends.back() : (ends[ends.size() / 2] + ends[(ends.size() - 1) / 2]) / 2;
}

}  // namespace

Cases noc_sweep_cases(const std::string& board_name, const std::string& memory, int64_t most_packets) {
  const SharedBoard chip = shared_board(board_name);
  const std::string folder = chip->architecture == "blackhole" ? "noc_sweeps/blackhole/" : "noc_sweeps/wormhole/";
  const std::set<std::filesystem::path> files(std::filesystem::directory_iterator(data_path(folder)), {});
  Cases cases;
  for (const std::filesystem::path& file : files) {
    const std::string name = file.filename();
    if (!name.starts_with(std::string(kPrefix) + memory)) continue;
    for (const Row& row : read_table(folder + name)) {
      const Sweep sweep = sweep_of(name, row, *chip);
      const int64_t packets = std::ssize(sweep.masters) * row.integer("Number of Transactions") *
                              ceil_div(sweep.size.count, chip->noc.max_packet.count);
      if (packets > most_packets) continue;
      cases.push_back(
          {fmt::format("{} {} to {} noc{} stateful={} loopback={} | {} x {}",
                       file.stem().string().substr(kPrefix.size()), sweep.mechanism, sweep.targets.size(),
                       row.text("NoC Index"), row.text("Stateful"), sweep.loopback, sweep.each, sweep.size.count),
           chip, row.number("Latency (cycles)"), [sweep](const sim::Board& trial) { return simulate(sweep, trial); }});
    }
  }
  return cases;
}

}  // namespace tensim::calibration
