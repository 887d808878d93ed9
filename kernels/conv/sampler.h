// The kernels that grid sample and bilinear upsampling share.
#pragma once

#include <functional>

#include "kernels/conv/pixel_reduction.h"

namespace tensim::kernels {

inline constexpr int64_t kCorners = 4;

// Each point is a weighted sum of four pixels, fetched under one barrier.
struct Sampler {
  Program& program;
  PixelReduction plan;
  Range rows;                  // Of the output.
  int64_t points_per_row = 1;  // Their channels lie side by side.
  TensorPages* grid = nullptr;
  Cycles weights;
  std::function<int64_t(int64_t point)> corner_of;

  Kernel read(DataMover& core) const;
  Kernel write(DataMover& core) const;
};

void launch_samplers(Program& program, Sampler prototype);

}  // namespace tensim::kernels
