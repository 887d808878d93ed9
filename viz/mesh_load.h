// How long each chip of a mesh works, and each of its links.
#pragma once

#include "runtime/profile/profile.h"

namespace tensim::viz {

struct MeshLoad {
  struct Chip {
    double kernel_ns = 0;
    std::array<std::array<double, 2>, 2> sending_ns{};  // By axis: to the chip before, and to the next.
  };

  MeshShape mesh;
  std::vector<Chip> chips;
  std::array<bool, 2> rings{};  // By axis.
  double span_ns = 0;           // The time that those are shares of.
};

MeshLoad load_of(const runtime::Profile& profile);
MeshLoad load_of(const runtime::Profile& profile, const runtime::Simulation& simulation);

}  // namespace tensim::viz
