#include "kernels/values/strided.h"

#include <algorithm>
#include <numeric>

#include "kernels/values/parallel.h"

namespace tensim::kernels {
namespace {

struct Dimension {
  int64_t size = 1;
  std::array<int64_t, kMostWalked> stride{};
};

// Innermost first, and at least two. Neighbours that every tensor walks as one are merged.
std::vector<Dimension> merged(const Shape& shape, const std::vector<Shape>& strides) {
  std::vector<Dimension> dims;
  for (size_t dim = shape.size(); dim-- > 0;) {
    if (shape[dim] == 1) continue;
    Dimension next{shape[dim]};
    bool continues = !dims.empty();
    for (size_t tensor = 0; tensor < strides.size(); ++tensor) {
      next.stride.at(tensor) = strides[tensor][dim];
      continues = continues && next.stride.at(tensor) == dims.back().stride.at(tensor) * dims.back().size;
    }
    if (continues) {
      dims.back().size *= next.size;
    } else {
      dims.push_back(next);
    }
  }
  dims.resize(std::max<size_t>(dims.size(), 2));
  return dims;
}

void advance(Run& run, const Dimension& dim, int64_t places) {
  for (size_t tensor = 0; tensor < kMostWalked; ++tensor) run.first.at(tensor) += places * dim.stride.at(tensor);
}

void copy_strided(const Shape& shape, const float* from, const Shape& from_strides, float* to,
                  const Shape& to_strides) {
  for_each_run(shape, {to_strides, from_strides}, [&](const Run& run) {
    float* out = to + run.first[0];
    const float* in = from + run.first[1];
    if (run.step[0] == 1 && run.step[1] == 1) {
      std::copy_n(in, run.count, out);
    } else {
      for (int64_t index = 0; index < run.count; ++index) out[index * run.step[0]] = in[index * run.step[1]];
    }
  });
}

}  // namespace

void for_each_run(const Shape& shape, const std::vector<Shape>& strides, const std::function<void(const Run&)>& visit) {
  const std::vector<Dimension> dims = merged(shape, strides);
  const Dimension& columns = dims[0];
  const Dimension& rows = dims[1];
  // A transpose stays in the cache only if it is done in narrow blocks.
  const bool scattered = std::ranges::max(columns.stride) > 1;
  const int64_t width = std::min(columns.size, scattered ? 32 : kLongestRun);
  const int64_t height = std::min(rows.size, ceil_div(4 * kLongestRun, width));
  const int64_t across = ceil_div(columns.size, width);
  const int64_t down = ceil_div(rows.size, height);
  const auto visit_blocks = [&](int64_t first_block, int64_t end_block) {
    for (int64_t block = first_block; block < end_block; ++block) {
      const int64_t column = block % across * width;
      const int64_t row = block / across % down * height;
      Run run{.count = std::min(width, columns.size - column), .step = columns.stride};
      advance(run, columns, column);
      advance(run, rows, row);
      int64_t outer = block / across / down;
      for (size_t dim = 2; dim < dims.size(); outer /= dims[dim++].size)
        advance(run, dims[dim], outer % dims[dim].size);
      for (int64_t left = std::min(height, rows.size - row); left > 0; --left, advance(run, rows, 1)) visit(run);
    }
  };
  parallel_chunks(volume(shape) / (columns.size * rows.size) * down * across, visit_blocks, width * height);
}

Shape strides_of(const Shape& shape) {
  Shape strides(shape.size());
  std::exclusive_scan(shape.rbegin(), shape.rend(), strides.rbegin(), int64_t{1}, std::multiplies());
  return strides;
}

Shape broadcast_strides(const Shape& shape, size_t rank) {
  Shape strides = strides_of(shape);
  for (size_t dim = 0; dim < shape.size(); ++dim) strides[dim] *= shape[dim] > 1;
  std::ranges::reverse(strides);
  strides.resize(rank);
  std::ranges::reverse(strides);
  return strides;
}

Values read_strided(const Values& from, const Shape& shape, const Shape& strides, int64_t first) {
  Values result(shape, from.dtype());
  copy_strided(shape, from.words() + first, strides, result.words(), strides_of(shape));
  return result;
}

void write_box(const Values& from, Values& to, const Shape& corner) {
  const Shape strides = strides_of(to.shape());
  const int64_t first = std::inner_product(corner.begin(), corner.end(), strides.begin(), int64_t{0});
  copy_strided(from.shape(), from.words(), strides_of(from.shape()), to.words() + first, strides);
}

Values permuted(const Values& from, const std::vector<int>& order) {
  if (std::ranges::is_sorted(order)) return from;
  const Shape own = strides_of(from.shape());
  Shape shape;
  Shape strides;
  for (const int dim : order) {
    shape.push_back(from.dim(dim));
    strides.push_back(own[dim]);
  }
  return read_strided(from, shape, strides);
}

Values move_dim(const Values& from, int source, int destination) {
  std::vector<int> order(from.rank());
  std::iota(order.begin(), order.end(), 0);
  order.erase(order.begin() + source);
  order.insert(order.begin() + destination, source);
  return permuted(from, order);
}

}  // namespace tensim::kernels
