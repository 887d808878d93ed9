// Products with a few rows, as in a decode step. Their time is that of reading the right operand, so it is read once,
// where it lies, and cut to the fidelity's bits on the way.
#pragma once

#include "kernels/values/product.h"

namespace tensim::kernels {

inline bool is_thin(int64_t rows, const Multiplier& multiplier) {
  constexpr int64_t kMostRows = 8;
  return rows <= kMostRows && (multiplier.wide_dst || !multiplier.fidelity);
}

inline float masked(float value, uint32_t mask) { return std::bit_cast<float>(std::bit_cast<uint32_t>(value) & mask); }

// With a 32-bit Dst the phases' order hardly matters, so they are gathered into one product, or two for HiFi3.
struct PartialProduct {
  uint32_t left_mask = ~0U;
  uint32_t right_mask = ~0U;
  bool takes_left_rest = false;  // What the left operand has beyond its top.

  [[nodiscard]] float of_left(float value) const {
    return takes_left_rest ? masked(value, left_mask) - left_top(value) : masked(value, left_mask);
  }
};
std::vector<PartialProduct> partial_products(std::optional<MathFidelity> fidelity);

// The columns in one thread's task. Memory is quickest in long runs.
inline constexpr int64_t kThinProductBlock = 2048;

// With a 32-bit Dst. Either the rows or the columns of `b` are contiguous.
void multiply_thin(const Matrix& a, const Matrix& b, float* out, int64_t out_stride,
                   std::optional<MathFidelity> fidelity);

}  // namespace tensim::kernels
