// A line or a ring of chips that run one op together, and the Ethernet links between them.
#pragma once

#include "sim/fabric/ethernet_router.h"

namespace tensim::sim {

enum class Direction : uint8_t { Backward, Forward };
inline constexpr std::array kDirections = {Direction::Backward, Direction::Forward};
inline Direction opposite(Direction way) {
  return way == Direction::Forward ? Direction::Backward : Direction::Forward;
}
inline int sign(Direction way) { return way == Direction::Forward ? 1 : -1; }

class Fabric {
 public:
  struct Shape {
    int chips = 1;
    int links = 0;      // Between neighbours.
    bool ring = false;  // A ring of one chip is cabled to itself, and stands for any ring of chips that do the same.
  };

  // The board must outlive this. Throws an Error if its chips lack the links.
  Fabric(const Board& board, Shape shape);

  [[nodiscard]] int size() const { return shape_.chips; }
  Chip& chip(int index) { return chips_.at(index); }
  // Unset past the end of a line.
  [[nodiscard]] std::optional<int> neighbour(int chip, Direction way, int hops = 1) const;

  // That of the router which sends that way.
  Mailbox& outbox(int chip, Direction way, int link) { return router(chip, way, link).outbox(); }
  const GlobalSemaphore& semaphore(const std::string& name);

  // That of the slowest chip. Throws an Error if the chips deadlock.
  RunStats run();

 private:
  EthernetRouter& router(int chip, Direction way, int link) {
    return routers_.at((chip * 2 + static_cast<int>(way)) * shape_.links + link);
  }

  Shape shape_;
  std::shared_ptr<Engine> engine_ = std::make_shared<Engine>();
  std::deque<Chip> chips_;
  std::deque<EthernetRouter> routers_;
  std::deque<GlobalSemaphore> semaphores_;
};

}  // namespace tensim::sim
