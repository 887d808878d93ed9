// The program that the platform runs: eight cores take the exponential of a tensor that is interleaved over DRAM.
#pragma once

#include "sim/chip.h"

inline constexpr tensim::GridSize kCores{4, 2};
inline constexpr int kTilesPerCore = 16;
inline constexpr tensim::Bytes kTileSize{2048};  // 32x32 of bfloat16.
inline constexpr tensim::Bytes kTensorSize = kTileSize * kTilesPerCore * kCores.x * kCores.y;

void build_exp_program(tensim::sim::Chip& program);
