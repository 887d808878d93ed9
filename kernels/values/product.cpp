#include "kernels/values/product.h"

#include <dnnl.h>

#include <algorithm>

#include "base/error.h"
#include "kernels/values/thin_product.h"

namespace tensim::kernels {
namespace {

// One MVMUL instruction sums this many products before it adds to Dst.
constexpr int64_t kFaceSide = 16;

// Copies a part of each element to `to`, in rows that are `stride` apart.
template <typename Part>
void take(const Matrix& from, float* to, int64_t stride, Part part) {
  for (int64_t row = 0; row < from.rows; ++row) {
    const float* in = from.words + row * from.row_stride;
    float* out = to + row * stride;
    for (int64_t column = 0; column < from.columns; ++column) out[column] = part(in[column * from.column_stride]);
  }
}

constexpr auto kWhole = [](float value) { return value; };
constexpr auto kLeftTop = [](float value) { return left_top(value); };
constexpr auto kLeftRest = [](float value) { return left_all(value) - left_top(value); };
constexpr auto kRightTop = [](float value) { return right_top(value); };
constexpr auto kRightRest = [](float value) { return right_all(value) - right_top(value); };

float* scratch(std::vector<float>& buffer, int64_t size) {
  if (std::ssize(buffer) < size) buffer.resize(size);
  return buffer.data();
}

void gemm(const Matrix& a, const Matrix& b, bool add, float* out, int64_t out_stride) {
  const dnnl_status_t status = dnnl_sgemm('N', 'N', a.rows, b.columns, a.columns, 1, a.words, a.row_stride, b.words,
                                          b.row_stride, add ? 1 : 0, out, out_stride);
  if (status != dnnl_success) throw Error("oneDNN could not multiply two matrices; memory may have run out");
}

void multiply_wide(const Matrix& a, const Matrix& b, float* out, int64_t out_stride,
                   std::optional<MathFidelity> fidelity) {
  constexpr int64_t kDepth = 256;
  thread_local std::vector<float> left_buffer;
  thread_local std::vector<float> right_buffer;
  float* left = scratch(left_buffer, a.rows * kDepth);
  float* right = scratch(right_buffer, kDepth * b.columns);
  const std::vector<PartialProduct> products = partial_products(fidelity);
  for (int64_t first = 0; first < a.columns; first += kDepth) {
    const Matrix a_part = a.block(0, a.rows, first, kDepth);
    const Matrix b_part = b.block(first, kDepth, 0, b.columns);
    const int64_t depth = b_part.rows;
    bool adds = first > 0;
    for (const PartialProduct product : products) {
      take(a_part, left, depth, [product](float value) { return product.of_left(value); });
      take(b_part, right, b.columns, [product](float value) { return masked(value, product.right_mask); });
      gemm({left, a.rows, depth, depth}, {right, depth, b.columns, b.columns}, adds, out, out_stride);
      adds = true;
    }
  }
}

// For each tile along K, each phase adds one face's products at a time, and each sum is rounded.
void multiply_narrow(const Matrix& a, const Matrix& b, float* out, int64_t out_stride, const Multiplier& multiplier) {
  const int64_t size = a.rows * b.columns;
  std::vector<float> left(a.rows * kTileSide);
  std::vector<float> right(kTileSide * b.columns);
  std::vector<float> dst(size);
  std::vector<float> spilled(size);
  for (int64_t first = 0; first < a.columns; first += kTileSide) {
    const Matrix a_tile = a.block(0, a.rows, first, kTileSide);
    const Matrix b_tile = b.block(first, kTileSide, 0, b.columns);
    const Matrix a_part{left.data(), a.rows, a_tile.columns, kTileSide};
    const Matrix b_part{right.data(), b_tile.rows, b.columns, b.columns};
    for (int phase = 0; phase < phases(*multiplier.fidelity); ++phase) {
      phase < 2 ? take(a_tile, left.data(), kTileSide, kLeftTop) : take(a_tile, left.data(), kTileSide, kLeftRest);
      phase % 2 == 0 ? take(b_tile, right.data(), b.columns, kRightTop)
                     : take(b_tile, right.data(), b.columns, kRightRest);
      for (int64_t face = 0; face < b_part.rows; face += kFaceSide) {
        gemm(a_part.block(0, a.rows, face, kFaceSide), b_part.block(face, kFaceSide, 0, b.columns), true, dst.data(),
             b.columns);
        for (float& sum : dst) sum = to_bfloat16<Rounding::Packer>(sum);
      }
    }
    const int64_t done = first + kTileSide;
    if (done < a.columns && (multiplier.spill_every == 0 || done % multiplier.spill_every != 0)) continue;
    for (int64_t index = 0; index < size; ++index)
      spilled[index] = to_bfloat16<Rounding::Packer>(spilled[index] + dst[index]);
    std::ranges::fill(dst, 0);
  }
  take({spilled.data(), a.rows, b.columns, b.columns}, out, out_stride, kWhole);
}

}  // namespace

Matrix Matrix::block(int64_t row, int64_t height, int64_t column, int64_t width) const {
  return {words + row * row_stride + column * column_stride, std::min(height, rows - row),
          std::min(width, columns - column), row_stride, column_stride};
}

void multiply(const Matrix& a, const Matrix& b, float* out, int64_t out_stride, const Multiplier& multiplier) {
  if (is_thin(a.rows, multiplier) && (b.column_stride == 1 || b.row_stride == 1)) {
    multiply_thin(a, b, out, out_stride, multiplier.fidelity);
  } else if (multiplier.wide_dst || !multiplier.fidelity) {
    multiply_wide(a, b, out, out_stride, multiplier.fidelity);
  } else {
    multiply_narrow(a, b, out, out_stride, multiplier);
  }
}

void add_bias(const float* bias, int64_t rows, int64_t columns, float* out, int64_t out_stride) {
  if (bias == nullptr) return;
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t column = 0; column < columns; ++column) out[row * out_stride + column] += bias[column];
  }
}

}  // namespace tensim::kernels
