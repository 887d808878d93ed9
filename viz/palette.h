// Colours that readers with any kind of colour blindness can tell apart.
#pragma once

#include <array>
#include <cstdint>

namespace tensim::viz {

struct Colour {
  uint32_t rgb = 0;

  [[nodiscard]] constexpr int channel(int index) const { return static_cast<int>(rgb >> (16 - 8 * index) & 0xff); }
  [[nodiscard]] constexpr bool is_light() const { return 3 * channel(0) + 6 * channel(1) + channel(2) > 1150; }
};

// Okabe and Ito's set, for kinds.
inline constexpr Colour kOrange{0xE69F00};
inline constexpr Colour kSky{0x56B4E9};
inline constexpr Colour kGreen{0x009E73};
inline constexpr Colour kYellow{0xF0E442};
inline constexpr Colour kBlue{0x0072B2};

inline constexpr Colour kPink{0xCC79A7};

// For a share from 0 to 1. It passes through five colours of viridis, so it grows steadily lighter.
constexpr Colour ramp(double share) {
  constexpr std::array kStops = {Colour{0x440154}, Colour{0x3B528B}, Colour{0x21918C}, Colour{0x5EC962},
                                 Colour{0xFDE725}};
  const double place = (share > 0 ? share < 1 ? share : 1 : 0) * 4;
  const int stop = place < 4 ? static_cast<int>(place) : 3;
  Colour mixed;
  for (int index = 0; index < 3; ++index) {
    const int from = kStops.at(stop).channel(index);
    const int to = kStops.at(stop + 1).channel(index);
    mixed.rgb = mixed.rgb << 8 | static_cast<uint32_t>(from + (to - from) * (place - stop));
  }
  return mixed;
}

}  // namespace tensim::viz
