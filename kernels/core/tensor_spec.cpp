#include "kernels/core/tensor_spec.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>

namespace tensim::kernels {
namespace {

int64_t product(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies<>());
}

int64_t from_end(const Shape& shape, int64_t place) {
  return place <= std::ssize(shape) ? shape[shape.size() - place] : 1;
}

}  // namespace

std::vector<LogicalCore> ShardSpec::cores() const {
  std::vector<LogicalCore> all;
  for (const CoreRange& range : grid) {
    const GridSize size = range.size();
    for (int i = 0; i < size.cores(); ++i) {
      const LogicalCore step = column_major ? LogicalCore{i / size.y, i % size.y} : LogicalCore{i % size.x, i / size.x};
      all.push_back({range.first.x + step.x, range.first.y + step.y});
    }
  }
  return all;
}

CoreRange ShardSpec::bounding_box() const {
  CoreRange box = grid.at(0);
  for (const CoreRange& range : grid) {
    box.first = {std::min(box.first.x, range.first.x), std::min(box.first.y, range.first.y)};
    box.last = {std::max(box.last.x, range.last.x), std::max(box.last.y, range.last.y)};
  }
  return box;
}

Shape TensorSpec::padded_shape() const {
  Shape padded = padded_to.empty() ? shape : padded_to;
  while (padded.size() < 2) padded.insert(padded.begin(), 1);
  padded[padded.size() - 2] = padded_height();
  padded.back() = padded_width();
  return padded;
}

int64_t TensorSpec::volume() const { return product(shape); }
int64_t TensorSpec::padded_volume() const { return rows() * padded_width(); }

int64_t TensorSpec::dim(int index) const {
  if (index < 0) return from_end(shape, -index);
  return index < std::ssize(shape) ? shape[index] : 1;
}

int64_t TensorSpec::batches() const {
  const Shape& all = padded_to.empty() ? shape : padded_to;
  return all.size() <= 2 ? 1 : std::accumulate(all.begin(), all.end() - 2, int64_t{1}, std::multiplies<>());
}

int64_t TensorSpec::padded_height() const {
  return round_up(from_end(padded_to.empty() ? shape : padded_to, 2), tiled() ? kTileSide : 1);
}

int64_t TensorSpec::padded_width() const {
  return round_up(from_end(padded_to.empty() ? shape : padded_to, 1), tiled() ? kTileSide : 1);
}

Bytes TensorSpec::page_size() const { return tiled() ? tile_size(dtype) : element_size(dtype) * padded_width(); }

Bytes tile_size(DataType dtype) {
  constexpr int64_t kElements = kTileSide * kTileSide;
  constexpr int64_t kExponents = kElements / 16;  // One for each row of a face.
  if (dtype == DataType::Bfp8) return Bytes(kExponents + kElements);
  if (dtype == DataType::Bfp4) return Bytes(kExponents + kElements / 2);
  return element_size(dtype) * kElements;
}

Bytes element_size(DataType dtype) {
  switch (dtype) {
    case DataType::Float32:
    case DataType::Int32:
    case DataType::UInt32: return Bytes(4);
    case DataType::UInt8: return Bytes(1);
    default: return Bytes(2);
  }
}

bool is_block_float(DataType dtype) { return dtype == DataType::Bfp8 || dtype == DataType::Bfp4; }

bool is_integer(DataType dtype) {
  return dtype != DataType::Float32 && dtype != DataType::BFloat16 && !is_block_float(dtype);
}

std::vector<CoreRange> first_cores(int count, GridSize grid) {
  std::vector<CoreRange> ranges;
  const int whole_rows = count / grid.x;
  if (whole_rows > 0) ranges.push_back({{0, 0}, {grid.x - 1, whole_rows - 1}});
  if (count % grid.x > 0) ranges.push_back({{0, whole_rows}, {count % grid.x - 1, whole_rows}});
  return ranges;
}

std::string to_string(DataType dtype) {
  static constexpr std::array kNames = {"f32", "bf16", "bfp8", "bfp4", "i32", "u32", "u16", "u8"};
  return kNames.at(static_cast<size_t>(dtype));
}

std::string to_string(const Shape& shape) {
  return shape.empty() ? "scalar" : fmt::format("{}", fmt::join(shape, "x"));
}

}  // namespace tensim::kernels
