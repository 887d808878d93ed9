// The geometry of both NoCs: which links a packet crosses.
//
// Each NoC is a one-way torus. NoC0 goes +x and then +y; NoC1 goes -y and then -x.
#pragma once

#include <array>
#include <cstring>
#include <vector>

#include "base/units.h"

namespace tensim::sim {

inline constexpr int kLongestNocSide = 32;

// A link, and whether the packet has passed its ring's dateline. Packets that have use other virtual channels, which
// is what keeps a ring free of deadlock.
using RouteStep = uint16_t;

struct Route {
  int length = 0;  // The link into the first router, the hops, and the link out of the last.
  std::array<RouteStep, 2 * kLongestNocSide + 2> steps;

  [[nodiscard]] int hops() const { return length - 2; }
};

class Torus {
 public:
  explicit Torus(GridSize size);

  [[nodiscard]] int nodes() const { return size_.cores(); }
  [[nodiscard]] int node(NocCoord at) const { return at.y * size_.x + at.x; }
  [[nodiscard]] int links() const { return 2 * kPorts * nodes(); }

  enum Port : uint8_t { AlongX, AlongY, In, Out };
  [[nodiscard]] int link(NocId noc, Port port, NocCoord at) const {
    return (static_cast<int>(noc) * kPorts + port) * nodes() + node(at);
  }
  // The link's router is the one that it leaves, or for In the one that it enters.
  struct LinkPlace {
    NocId noc;
    Port port;
    NocCoord at;
  };
  [[nodiscard]] LinkPlace place_of(int link) const {
    const int at = link % nodes();
    return {static_cast<NocId>(link / nodes() / kPorts),
            static_cast<Port>(link / nodes() % kPorts),
            {at % size_.x, at / size_.x}};
  }
  static RouteStep step(int link, bool past_dateline = false) { return 2 * link + (past_dateline ? 1 : 0); }
  static int link_of(RouteStep step) { return step / 2; }

  [[nodiscard]] int hops(NocId noc, NocCoord from, NocCoord to) const {
    if (noc == NocId::Noc1) std::swap(from, to);
    return distance(from.x, to.x, size_.x) + distance(from.y, to.y, size_.y);
  }

  void route(NocId noc, NocCoord from, NocCoord to, Route& route) const {
    RouteStep* next = route.steps.data();
    *next++ = step(link(noc, In, from));
    if (noc == NocId::Noc0) {
      next = append(next, ring(noc, AlongX, from.y) + from.x, distance(from.x, to.x, size_.x));
      next = append(next, ring(noc, AlongY, to.x) + from.y, distance(from.y, to.y, size_.y));
    } else {
      next = append(next, ring(noc, AlongY, from.x) + (size_.y - 1 - from.y), distance(to.y, from.y, size_.y));
      next = append(next, ring(noc, AlongX, to.y) + (size_.x - 1 - from.x), distance(to.x, from.x, size_.x));
    }
    *next++ = step(link(noc, Out, to));
    route.length = static_cast<int>(next - route.steps.data());
  }

 private:
  static constexpr int kPorts = 4;
  static constexpr int kRingStride = 2 * kLongestNocSide;

  static int distance(int from, int to, int size) { return to - from + (to < from ? size : 0); }

  // Copying a fixed amount is faster than copying just what is needed.
  static RouteStep* append(RouteStep* next, const RouteStep* source, int count) {
    std::memcpy(next, source, kLongestNocSide * sizeof(RouteStep));
    return next + count;
  }

  static int ring_start(NocId noc, Port axis, int index) {
    return ((static_cast<int>(noc) * 2 + axis) * kLongestNocSide + index) * kRingStride;
  }
  // A row's or column's links in the order of travel, twice round.
  [[nodiscard]] const RouteStep* ring(NocId noc, Port axis, int index) const {
    return &rings_[ring_start(noc, axis, index)];
  }

  GridSize size_;
  std::vector<RouteStep> rings_;
};

}  // namespace tensim::sim
