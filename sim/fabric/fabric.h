// A line or a ring of chips that run one op together, and the Ethernet links between them.
#pragma once

#include "sim/chip.h"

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

    // Unset past the end of a line.
    [[nodiscard]] std::optional<int> neighbour(int chip, Direction way, int hops = 1) const;
    // Which tile faces which neighbour differs from chip to chip. Here they are taken in the order of their channels.
    [[nodiscard]] int channel(Direction way, int link) const { return static_cast<int>(way) * links + link; }
    bool operator==(const Shape&) const = default;
  };

  // The board must outlive this. Throws an Error if its chips lack the links.
  Fabric(const Board& board, Shape shape);

  [[nodiscard]] Shape shape() const { return shape_; }
  [[nodiscard]] const std::shared_ptr<Engine>& engine() const { return engine_; }
  [[nodiscard]] int size() const { return shape_.chips; }
  Chip& chip(int index) { return chips_.at(index); }
  [[nodiscard]] std::optional<int> neighbour(int chip, Direction way, int hops = 1) const {
    return shape_.neighbour(chip, way, hops);
  }

  // That of the router which sends that way.
  Mailbox& outbox(int chip, Direction way, int link) { return router(chip, way, link).outbox(); }
  const GlobalSemaphore& semaphore(const std::string& name);

  // That of the slowest chip. Throws an Error if the chips deadlock.
  RunStats run();

 private:
  EthernetRouter& router(int chip, Direction way, int link) {
    return chips_.at(chip).routers().at(shape_.channel(way, link));
  }

  Shape shape_;
  std::shared_ptr<Engine> engine_ = std::make_shared<Engine>();
  std::deque<Chip> chips_;
  std::deque<GlobalSemaphore> semaphores_;
};

}  // namespace tensim::sim
