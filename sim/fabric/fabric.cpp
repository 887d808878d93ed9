#include "sim/fabric/fabric.h"

#include "base/error.h"

namespace tensim::sim {

// Which tile faces which neighbour differs from chip to chip. Here they are taken in the order of their channels.
Fabric::Fabric(const Board& board, Shape shape) : shape_(shape) {
  const std::vector<NocCoord>& tiles = board.ethernet.tiles;
  if (shape.links > std::ssize(tiles) / 2) {
    throw Error("{} links each way need {} Ethernet tiles, and the file of {} describes {}", shape.links,
                2 * int64_t{shape.links}, board.name, tiles.size());
  }
  for (int index = 0; index < shape.chips; ++index) {
    Chip& chip = chips_.emplace_back(board, engine_);
    for (int tile = 0; tile < 2 * shape.links; ++tile)
      routers_.emplace_back(*engine_, chip, index, tiles[tile], shape.ring);
  }
  for (int index = 0; index < shape.chips; ++index) {
    for (const Direction way : kDirections) {
      const std::optional<int> other = neighbour(index, way);
      for (int link = 0; other && link < shape.links; ++link) {
        router(index, way, link)
            .connect(router(*other, opposite(way), link),
                     neighbour(index, opposite(way)) ? &router(index, opposite(way), link) : nullptr);
      }
    }
  }
}

std::optional<int> Fabric::neighbour(int chip, Direction way, int hops) const {
  const int other = chip + sign(way) * hops;
  if (shape_.ring) return (other % shape_.chips + shape_.chips) % shape_.chips;
  return other >= 0 && other < shape_.chips ? std::optional(other) : std::nullopt;
}

const GlobalSemaphore& Fabric::semaphore(const std::string& name) {
  GlobalSemaphore& all = semaphores_.emplace_back();
  for (Chip& chip : chips_) all.push_back(&chip.semaphore(name));
  return all;
}

RunStats Fabric::run() {
  if (shape_.links == 0) return chips_.front().run();
  engine_->run();
  RunStats slowest;
  std::vector<ChipStats> each;
  for (int index = 0; index < shape_.chips; ++index) {
    RunStats own = chips_[index].result();
    each.push_back({own.duration});
    for (int tile = 0; tile < 2 * shape_.links; ++tile) {
      Cycles& busiest = each.back().ethernet.at(tile / shape_.links);
      busiest = std::max(busiest, routers_[index * 2 * shape_.links + tile].busy());
    }
    if (own.duration > slowest.duration) slowest = std::move(own);
  }
  slowest.chips = std::move(each);
  return slowest;
}

}  // namespace tensim::sim
