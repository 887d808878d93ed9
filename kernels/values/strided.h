// Walks and copies of tensors through strides, which are in words.
#pragma once

#include <array>
#include <functional>

#include "kernels/values/values.h"

namespace tensim::kernels {

inline constexpr size_t kMostWalked = 4;
inline constexpr int64_t kLongestRun = 2048;

// `count` elements that lie one step apart in each tensor.
struct Run {
  int64_t count = 0;
  std::array<int64_t, kMostWalked> first{};
  std::array<int64_t, kMostWalked> step{};
};

// Covers `shape` in runs, on several threads. There is one list of strides for each tensor.
void for_each_run(const Shape& shape, const std::vector<Shape>& strides, const std::function<void(const Run&)>& visit);

Shape strides_of(const Shape& shape);
// Those that read a tensor of `shape` as if it were broadcast to `rank` dimensions.
Shape broadcast_strides(const Shape& shape, size_t rank);

// A new tensor whose element at (i, j, ...) is word `first + i * strides[0] + ...` of `from`.
Values read_strided(const Values& from, const Shape& shape, const Shape& strides, int64_t first = 0);
// Copies `from` into the box of `to` that starts at `corner`. They have the same rank.
void write_box(const Values& from, Values& to, const Shape& corner);

Values permuted(const Values& from, const std::vector<int>& order);
Values move_dim(const Values& from, int source, int destination);

}  // namespace tensim::kernels
