#include "sim/fabric/fabric.h"

#include "base/error.h"
#include "sim/systemc/platform.h"

namespace tensim::sim {

std::optional<int> Fabric::Shape::neighbour(int chip, Direction way, int hops) const {
  const int other = chip + sign(way) * hops;
  if (ring) return (other % chips + chips) % chips;
  return other >= 0 && other < chips ? std::optional(other) : std::nullopt;
}

Fabric::Fabric(const Board& board, Shape shape) : shape_(shape) {
  const std::vector<NocCoord>& tiles = board.ethernet.tiles;
  if (shape.links > std::ssize(tiles) / 2) {
    throw Error("{} links each way need {} Ethernet tiles, and the file of {} describes {}", shape.links,
                2 * int64_t{shape.links}, board.name, tiles.size());
  }
  for (int index = 0; index < shape.chips; ++index) {
    Chip& chip = chips_.emplace_back(board, this);
    for (int channel = 0; channel < 2 * shape.links; ++channel) chip.add_router(shape.ring);
    for (const Direction way : kDirections) {
      for (int link = 0; neighbour(index, way) && link < shape.links; ++link)
        router(index, opposite(way), link).forward_to(router(index, way, link));
    }
  }
}

const GlobalSemaphore& Fabric::semaphore(const std::string& name) {
  GlobalSemaphore& all = semaphores_.emplace_back();
  for (Chip& chip : chips_) all.push_back(&chip.semaphore(name));
  return all;
}

RunStats Fabric::run() {
  if (shape_.links == 0) return chips_.front().run();
  simulate(*this);
  RunStats slowest;
  std::vector<ChipStats> each;
  for (int index = 0; index < shape_.chips; ++index) {
    RunStats own = chips_[index].result();
    each.push_back({own.duration});
    for (int tile = 0; tile < 2 * shape_.links; ++tile) {
      Cycles& busiest = each.back().ethernet.at(tile / shape_.links);
      busiest = std::max(busiest, chips_[index].routers()[tile].busy());
    }
    if (own.duration > slowest.duration) slowest = std::move(own);
  }
  slowest.chips = std::move(each);
  return slowest;
}

}  // namespace tensim::sim
