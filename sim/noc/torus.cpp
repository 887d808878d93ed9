#include "sim/noc/torus.h"

namespace tensim::sim {

Torus::Torus(GridSize size) : size_(size), rings_(size_t{4} * kLongestNocSide * kRingStride) {
  for (const NocId noc : {NocId::Noc0, NocId::Noc1}) {
    for (const Port axis : {AlongX, AlongY}) {
      const int length = axis == AlongX ? size.x : size.y;
      for (int index = 0; index < size.cores() / length; ++index) {
        for (int travelled = 0; travelled < 2 * length; ++travelled) {
          const int along = noc == NocId::Noc0 ? travelled % length : length - 1 - travelled % length;
          const NocCoord at = axis == AlongX ? NocCoord{along, index} : NocCoord{index, along};
          rings_[ring_start(noc, axis, index) + travelled] = step(link(noc, axis, at), travelled >= length);
        }
      }
    }
  }
}

}  // namespace tensim::sim
