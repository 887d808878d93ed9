#include "kernels/collectives/workers.h"

namespace tensim::kernels {
namespace {

// It sets its channels up, and connects to its router.
Cycles until_mux_is_ready(const Program& program) {
  return program.step("mux_start") + program.board().ethernet.connect;
}

// A packet that goes nowhere tells a mux that one of its workers is done.
Kernel run_mux(DataMover& core, const Program& program, sim::Mailbox& packets, sim::Connection& router, int workers) {
  core.spend(until_mux_is_ready(program));
  while (workers > 0) {
    co_await packets.wait(core);
    const sim::Mailbox::Letter letter = packets.take();
    if (letter.packet.hops == 0) {
      --workers;
      continue;
    }
    co_await router.send(core, letter.packet);
    co_await core.noc_async_writes_flushed();
    core.return_credit(*letter.credits, letter.sender);
  }
  core.spend(program.board().ethernet.connect);
}

// Gives the workers of one link and direction their way to the router.
void connect(std::span<Worker> workers, sim::Mailbox& router, LogicalCore mux) {
  Program& program = *workers[0].program;
  const sim::EthernetConfig& config = program.board().ethernet;
  if (workers.size() == 1) {
    workers[0].connection = &program.make<sim::Connection>(router, config.sender_slots, config.client);
    return;
  }
  auto& packets = program.make<sim::Mailbox>(program.board().position(mux), config.header);
  program.buffer(mux, "packets", std::ssize(workers), config.payload + config.header);
  program.mover(mux, sim::Risc::Brisc, NocId::Noc0, run_mux, program, packets,
                program.make<sim::Connection>(router, config.sender_slots, config.mux),
                static_cast<int>(workers.size()));
  for (Worker& worker : workers) worker.connection = &program.make<sim::Connection>(packets, 1, config.client);
}

}  // namespace

Parts::Parts(const TensorSpec& part, const TensorSpec& whole, int dim, int count) : count_(count) {
  const Shape pages = page_shape(part);
  const int64_t place = dim + std::ssize(pages) - std::ssize(part.shape);
  const bool shares_rows = !part.tiled() && place == std::ssize(pages) - 1;
  if (place < 0 || place >= std::ssize(pages) || whole.pages() != part.pages() * (shares_rows ? 1 : count)) {
    throw Error("{} is not {} parts of {} along dimension {}, each of whole pages", to_string(whole.shape), count,
                to_string(part.shape), dim);
  }
  if (!shares_rows) run_ = volume(std::span(pages).subspan(place));
}

Range Worker::share(int64_t pages) const {
  return {index * (pages / count) + std::min<int64_t>(index, pages % count), pages / count + (index < pages % count)};
}

int64_t Worker::pages_in_packet(Bytes page) const {
  return std::clamp<int64_t>(program->board().ethernet.payload / page, 1, sim::FabricPacket::kMostWrites);
}

Kernel Worker::open(DataMover& mover, const sim::GlobalSemaphore& started, bool all) const {
  if (next != nullptr) {
    if (has_mux) mover.spend(until_mux_is_ready(*program));
    mover.spend(program->board().ethernet.connect);
    if (all) co_await tell_all(mover, started, core, ahead);
    if (!all || !in_ring) co_await tell_all(mover, started, opposite_core, all ? ahead : 1);
  }
  co_await mover.noc_semaphore_wait(own(started), all ? ahead + (in_ring ? 0 : behind) : std::min(ahead, 1));
}

Kernel Worker::send(DataMover& mover, TensorPages& to, const PageOf& page_of, Range pages, Bytes size, int hops,
                    bool every_chip) const {
  const Bytes payload = program->board().ethernet.payload;
  const int64_t each = pages_in_packet(size);
  for (int64_t first = pages.first; first < pages.end(); first += each) {
    // A page that is larger than a packet takes several.
    for (Bytes left = size; left > Bytes(); left = left - payload) {
      const Bytes piece = std::min(left, payload);
      sim::FabricPacket packet{.hops = hops, .every_chip = every_chip};
      for (int64_t page = first; page < std::min(first + each, pages.end()); ++page)
        packet.add(to.locate(mover, page_of(page), piece), piece);
      mover.spend(program->step("packet_write") * packet.count);
      co_await connection->send(mover, packet);
      co_await mover.noc_async_writes_flushed();
    }
  }
}

Kernel Worker::signal(DataMover& mover, const sim::GlobalSemaphore& semaphore, int hops) const {
  return connection->send(mover, {.raises = &semaphore, .raised_core = core, .hops = hops});
}

Kernel Worker::tell_all(DataMover& mover, const sim::GlobalSemaphore& semaphore, LogicalCore whom, int hops) const {
  return connection->send(mover, {.raises = &semaphore, .raised_core = whom, .hops = hops, .every_chip = true});
}

Kernel Worker::close(DataMover& mover) const {
  co_await mover.noc_async_write_barrier();
  if (next == nullptr) co_return;
  if (has_mux) co_await connection->send(mover, {.hops = 0});
  mover.spend(program->board().ethernet.connect);
}

std::vector<Worker> make_workers(Workload& workload, const ChipGroup& group, int most, bool apart) {
  const GridSize grid = workload.board().grid;
  const int room = apart ? grid.y : grid.cores();
  const auto team_of = [](int workers) { return workers + (workers > 1 ? 1 : 0); };
  int workers = std::clamp(most, 1, room);
  while (workers > 1 && 2 * group.links * team_of(workers) > room) workers /= 2;
  const int team = team_of(workers);
  const int links = std::min(group.links, room / (2 * team));
  if (links == 0) throw Error("a collective needs a core for each direction, and the grid has too few");
  const auto core_at = [&](int link, Direction way, int member) {
    const int place = (2 * link + static_cast<int>(way)) * team + member;
    return apart ? LogicalCore{grid.x - 1, place} : nth_core(place, grid, CoreOrder::AlongRows);
  };

  sim::Fabric& fabric = workload.fabric();
  std::vector<Worker> all;
  for (int lane = 0; lane < fabric.size() * 2 * links; ++lane) {
    const int chip = lane / (2 * links);
    const int link = lane / 2 % links;
    const Direction way = sim::kDirections.at(lane % 2);
    const std::optional<int> next = fabric.neighbour(chip, way);
    const int others = group.chips() - 1;
    const int behind = way == Direction::Forward ? chip : others - chip;
    for (int member = team - workers; member < team; ++member) {
      all.push_back({.program = &workload.programs()[chip],
                     .next = next ? &workload.programs()[*next] : nullptr,
                     .position = chip,
                     .next_position = next.value_or(0),
                     .way = way,
                     .behind = group.ring ? others : behind,
                     .ahead = group.ring ? others : others - behind,
                     .index = link * workers + member - (team - workers),
                     .count = links * workers,
                     .core = core_at(link, way, member),
                     .opposite_core = core_at(link, opposite(way), member),
                     .in_ring = group.ring,
                     .has_mux = workers > 1});
    }
    if (next) connect(std::span(all).last(workers), fabric.outbox(chip, way, link), core_at(link, way, 0));
  }
  return all;
}

double bytes_on_a_link(const ChipGroup& group, const TensorSpec& whole) {
  return static_cast<double>(whole.size().count) * (group.chips() - 1) / group.chips() / std::max(group.links, 1) /
         (group.ring ? 2 : 1);
}

std::string to_string(const ChipGroup& group) {
  return fmt::format("{} of {}", group.ring ? "ring" : "line", group.chips());
}

}  // namespace tensim::kernels
