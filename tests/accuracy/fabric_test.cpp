// tt-metal's fabric benchmarks. They give only a pattern's name, so who sends what is taken from that.
#include "sim/fabric/fabric.h"

#include <fmt/core.h>

#include "published.h"

namespace tensim::accuracy {
namespace {

using namespace sim;

constexpr LogicalCore kReceiver{0, 1};

FabricPacket packet_of(const Row& row, const Board& board, Bytes size, const GlobalSemaphore& semaphore) {
  FabricPacket packet{.raised_core = kReceiver};
  const int writes = row.text("ntype").ends_with("SCATTER_WRITE") ? 2 : 1;
  for (int index = 0; index < writes; ++index)
    packet.add(NocAddress::in_l1(board.position(kReceiver)), Bytes(size.count / writes));
  if (row.text("ntype").ends_with("ATOMIC_INC")) packet.raises = &semaphore;
  return packet;
}

Kernel stream(DataMover& core, Connection& router, FabricPacket packet, int count, const GlobalSemaphore& done) {
  for (int sent = 0; sent < count; ++sent) co_await router.send(core, packet);
  co_await router.send(core, {.raises = &done, .raised_core = kReceiver, .hops = packet.hops});
}

Kernel await(DataMover& core, Semaphore& done, int count) { co_await core.noc_semaphore_wait(done, count); }

// How far a chip sends, if `ahead` chips lie that way and `behind` the other.
int hops_of(const std::string& pattern, int behind, int ahead, Direction way) {
  if (pattern.starts_with("Neighbor")) return std::min(ahead, 1);
  if (pattern.starts_with("SingleSender")) return behind == 0 && way == Direction::Forward ? ahead : 0;
  if (pattern.starts_with("Unidir")) return behind == 0 ? ahead : 0;
  return pattern.starts_with("HalfRing") ? (ahead + 1) / 2 : ahead;
}

// In GB/s, on the busiest link. The rows of 2D routing are sent along a line too.
double bandwidth(const Row& row, const Board& board, int line) {
  constexpr int kPacketsOnALink = 600;
  const std::string& pattern = row.text("test_name");
  const bool ring = row.text("topology") == "Ring";
  const int chips = ring ? std::stoi(row.text("num_devices").substr(1)) : line;
  const int links = static_cast<int>(row.integer("num_links"));
  const Bytes size(row.integer("packet_size"));
  Fabric fabric(board, {ring ? 1 : chips, links, ring});
  const GlobalSemaphore& done = fabric.semaphore("done");
  FabricPacket packet = packet_of(row, board, size, fabric.semaphore("fused"));
  packet.every_chip = row.text("ftype") == "CHIP_MULTICAST";

  const bool all_send = pattern.starts_with("Linear") || pattern.starts_with("Mesh") || pattern.starts_with("Custom");
  const int sharers = ring ? hops_of(pattern, chips - 1, chips - 1, Direction::Forward) : all_send ? chips - 1 : 1;
  const int count = kPacketsOnALink / sharers;
  std::deque<Connection> connections;
  std::vector<int> expected(fabric.size());
  for (int lane = 0; lane < fabric.size() * 2 * links; ++lane) {
    const int chip = lane / (2 * links);
    const Direction way = kDirections.at(lane % 2);
    const int behind = ring ? chips - 1 : way == Direction::Forward ? chip : chips - 1 - chip;
    packet.hops = hops_of(pattern, behind, ring ? behind : chips - 1 - behind, way);
    if (packet.hops == 0) continue;
    ++expected.at(*fabric.neighbour(chip, way, packet.hops));
    DataMover& core = fabric.chip(chip).data_mover({lane % (2 * links), 0}, Risc::Brisc, NocId::Noc0);
    Connection& router = connections.emplace_back(fabric.outbox(chip, way, lane / 2 % links),
                                                  board.ethernet.sender_slots, board.ethernet.client);
    core.thread().start(stream(core, router, packet, count, done));
  }
  for (int chip = 0; chip < fabric.size(); ++chip) {
    DataMover& core = fabric.chip(chip).data_mover(kReceiver, Risc::Brisc, NocId::Noc0);
    core.thread().start(await(core, *done[chip], expected[chip]));
  }
  return static_cast<double>(size.count * count * sharers) / board.to_ns(fabric.run().duration);
}

Kernel ping(DataMover& core, Connection& router, FabricPacket packet, Semaphore& own, bool starts, int rounds) {
  for (int round = 0; round < rounds; ++round) {
    if (!starts) co_await core.noc_semaphore_wait(own, 1);
    co_await router.send(core, packet);
    if (starts) co_await core.noc_semaphore_wait(own, 1);
  }
}

// Half of a round trip, less the time that the far core takes to answer. A semaphore stands for the polled payload.
double hop_ns(const Row& row, const Board& board) {
  constexpr int kRounds = 100;
  const bool ring = row.text("topology") == "Ring";
  Fabric fabric(board, {ring ? 4 : 2, 1, ring});
  const GlobalSemaphore& arrived = fabric.semaphore("arrived");
  FabricPacket packet = packet_of(row, board, Bytes(row.integer("payload_size")), arrived);
  packet.raises = &arrived;
  packet.flushes = false;
  std::deque<Connection> connections;
  for (const int chip : {0, 1}) {
    DataMover& core = fabric.chip(chip).data_mover(kReceiver, Risc::Brisc, NocId::Noc0);
    Connection& router =
        connections.emplace_back(fabric.outbox(chip, kDirections.at(1 - chip), 0), 8, board.ethernet.client);
    core.thread().start(ping(core, router, packet, *arrived[chip], chip == 0, kRounds));
  }
  return board.to_ns(fabric.run().duration - board.ethernet.client * kRounds) / (2 * kRounds);
}

struct Machine {
  const char* board;
  const char* file;
  int line;
};
constexpr std::array kMachines = {Machine{"t3000", "wormhole_b0_t3k", 4}, Machine{"galaxy", "wormhole_b0_galaxy", 8},
                                  Machine{"p150x4", "blackhole_p150_x4", 2}};

constexpr std::string_view kFabricFolder = "fabric";
using Fabrics = Needing<kFabricFolder>;

TEST_F(Fabrics, Bandwidth) {
  Score all("fabric bandwidth");
  for (const auto& [name, file, line] : kMachines) {
    const Board machine = board(name);
    Score own(fmt::format("fabric bandwidth, {}", name));
    Score in_one_dimension(fmt::format("fabric bandwidth, {}, lines and rings", name));
    for (const Row& row : read_table(fmt::format("fabric/golden_bandwidth_summary_{}.csv", file))) {
      const std::string label = fmt::format("{} {} {} links {} B", row.text("test_name"), row.text("ntype"),
                                            row.text("num_links"), row.text("packet_size"));
      const double simulated = bandwidth(row, machine, line);
      for (Score* score : {&all, &own}) score->add(label, simulated, row.number("avg_bandwidth_gigabytes_per_s"));
      if (row.text("topology") != "Mesh")
        in_one_dimension.add(label, simulated, row.number("avg_bandwidth_gigabytes_per_s"));
    }
    EXPECT_LE(in_one_dimension.median(), std::string_view(name) == "t3000" ? 0.06 : 0.135);
  }
  EXPECT_LE(all.median(), 0.15);
}

TEST_F(Fabrics, Latency) {
  for (const auto& [name, file, line] : kMachines) {
    Score score(fmt::format("fabric latency, {}", name));
    for (const Row& row : read_table(fmt::format("fabric/golden_latency_summary_{}.csv", file))) {
      score.add(fmt::format("{} {} {} B", row.text("topology"), row.text("ntype"), row.text("payload_size")),
                hop_ns(row, board(name)), row.number("per_hop_avg_ns"));
    }
    EXPECT_LE(score.median(), std::string_view(name) == "p150x4" ? 0.07 : 0.045);
  }
}

}  // namespace
}  // namespace tensim::accuracy
