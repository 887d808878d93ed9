// A named range of one core's L1.
#pragma once

#include "base/units.h"

namespace tensim::sim {

struct L1Occupant {
  std::string name;
  Bytes address;
  Bytes size;
  bool is_tensor = false;  // Otherwise a circular buffer.
};

}  // namespace tensim::sim
