// Matrix products as the FPU makes them. Its multiplier takes 7 bits of the left operand and 5 of the right, and each
// phase of fidelity adds one partial product. Sources: the Tensix ISA documentation (SrcASrcB, MVMUL).
#pragma once

#include "kernels/core/op.h"
#include "kernels/values/formats.h"

namespace tensim::kernels {

struct Multiplier {
  std::optional<MathFidelity> fidelity;  // Unset: plain float32.
  bool wide_dst = true;                  // Otherwise each step's sum is rounded to bfloat16.
  int64_t spill_every = 0;  // Along K. The packer then adds Dst to the sum in L1, and Dst starts again. 0: never.
};

inline int phases(MathFidelity fidelity) { return static_cast<int>(fidelity) + 1; }

// Phases 0 and 1 take the top of the left operand, and 2 and 3 its rest. The even ones take the top of the right.
inline float left_top(float value) { return truncated(value, 6); }
inline float left_all(float value) { return truncated(value, 10); }
inline float right_top(float value) { return truncated(value, 4); }
inline float right_all(float value) { return truncated(value, 9); }

struct Matrix {
  const float* words = nullptr;
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t row_stride = 0;
  int64_t column_stride = 1;

  // Cut short at the matrix's edges.
  [[nodiscard]] Matrix block(int64_t row, int64_t height, int64_t column, int64_t width) const;
  [[nodiscard]] Matrix transposed() const { return {words, columns, rows, column_stride, row_stride}; }
};

// A size for the blocks of a result that are one thread's task.
inline constexpr int64_t kProductBlock = 256;

// Writes a x b to `out`, whose rows are `out_stride` apart. Meant for one task of a parallel_for.
void multiply(const Matrix& a, const Matrix& b, float* out, int64_t out_stride, const Multiplier& multiplier);

// Adds a row to each row of a block, if `bias` is not null.
void add_bias(const float* bias, int64_t rows, int64_t columns, float* out, int64_t out_stride);

}  // namespace tensim::kernels
