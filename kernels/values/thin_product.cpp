#include "kernels/values/thin_product.h"

#include <algorithm>
#include <array>
#include <numeric>

// The order of the sums does not depend on the vectors' width, so every processor gives the same bits.
#ifdef __x86_64__
#define TENSIM_WIDEST_VECTORS [[gnu::target_clones("avx512f", "avx2", "default")]]
#else
#define TENSIM_WIDEST_VECTORS
#endif

namespace tensim::kernels {
namespace {

constexpr int64_t kRowsAtOnce = 8;

// Adds `count` rows of `right`, each times its factor.
TENSIM_WIDEST_VECTORS void add_scaled_rows(const float* __restrict factors, const float* __restrict right,
                                           int64_t count, int64_t stride, int64_t width, uint32_t mask,
                                           float* __restrict out) {
  if (count == kRowsAtOnce) {
    for (int64_t column = 0; column < width; ++column) {
      float sum = out[column];
      for (int64_t row = 0; row < kRowsAtOnce; ++row) sum += factors[row] * masked(right[row * stride + column], mask);
      out[column] = sum;
    }
    return;
  }
  for (int64_t row = 0; row < count; ++row) {
    for (int64_t column = 0; column < width; ++column)
      out[column] += factors[row] * masked(right[row * stride + column], mask);
  }
}

TENSIM_WIDEST_VECTORS float masked_dot(const float* left, const float* right, int64_t count, uint32_t mask) {
  constexpr int64_t kLanes = 16;
  std::array<float, kLanes> sums{};
  int64_t first = 0;
  for (; first + kLanes <= count; first += kLanes) {
    for (int64_t lane = 0; lane < kLanes; ++lane) sums[lane] += left[first + lane] * masked(right[first + lane], mask);
  }
  float sum = std::accumulate(sums.begin(), sums.end(), 0.0F);
  for (; first < count; ++first) sum += left[first] * masked(right[first], mask);
  return sum;
}

}  // namespace

std::vector<PartialProduct> partial_products(std::optional<MathFidelity> fidelity) {
  const auto mask = [](float (*part)(float)) { return std::bit_cast<uint32_t>(part(std::bit_cast<float>(~0U))); };
  if (!fidelity) return {PartialProduct()};
  if (fidelity == MathFidelity::LoFi) return {{mask(left_top), mask(right_top)}};
  if (fidelity == MathFidelity::HiFi4) return {{mask(left_all), mask(right_all)}};
  if (fidelity == MathFidelity::HiFi2) return {{mask(left_top), mask(right_all)}};
  return {{mask(left_top), mask(right_all)}, {mask(left_all), mask(right_top), true}};
}

void multiply_thin(const Matrix& a, const Matrix& b, float* out, int64_t out_stride,
                   std::optional<MathFidelity> fidelity) {
  const std::vector<PartialProduct> products = partial_products(fidelity);
  // A row for each row of `a` and each partial product.
  const int64_t terms = std::ssize(products);
  const int64_t depth = b.rows;
  std::vector<float> left(a.rows * terms * depth);
  for (int64_t line = 0; line < a.rows * terms; ++line) {
    const float* row = a.words + line / terms * a.row_stride;
    const PartialProduct product = products[line % terms];
    for (int64_t k = 0; k < depth; ++k) left[line * depth + k] = product.of_left(row[k * a.column_stride]);
  }
  for (int64_t row = 0; row < a.rows; ++row) std::fill_n(out + row * out_stride, b.columns, 0.0F);

  if (b.column_stride != 1) {
    for (int64_t column = 0; column < b.columns; ++column) {
      for (int64_t line = 0; line < a.rows * terms; ++line) {
        out[line / terms * out_stride + column] += masked_dot(&left[line * depth], b.words + column * b.column_stride,
                                                              depth, products[line % terms].right_mask);
      }
    }
    return;
  }
  for (int64_t k = 0; k < depth; k += kRowsAtOnce) {
    for (int64_t line = 0; line < a.rows * terms; ++line) {
      add_scaled_rows(&left[line * depth + k], b.words + k * b.row_stride, std::min(kRowsAtOnce, depth - k),
                      b.row_stride, b.columns, products[line % terms].right_mask, out + line / terms * out_stride);
    }
  }
}

}  // namespace tensim::kernels
