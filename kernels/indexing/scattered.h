// Stands in for indices, whose values timing does not have.
#pragma once

#include <cstdint>

namespace tensim::kernels {

// The n-th of a fixed sequence that is spread evenly over [0, limit).
inline int64_t scattered(int64_t n, int64_t limit) {
  constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  return static_cast<int64_t>((static_cast<uint64_t>(n + 1) * kGoldenRatio >> 24) % static_cast<uint64_t>(limit));
}

}  // namespace tensim::kernels
