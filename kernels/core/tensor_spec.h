// A tensor as a device op sees it: shape, number format, layout and place in memory.
#pragma once

#include <boost/describe.hpp>
#include <optional>
#include <string>
#include <vector>

#include "base/units.h"

// BOOST_DESCRIBE lists each struct's fields once more. Hashing and JSON are derived from those lists.
namespace tensim {
BOOST_DESCRIBE_STRUCT(LogicalCore, (), (x, y))
BOOST_DESCRIBE_STRUCT(GridSize, (), (x, y))
BOOST_DESCRIBE_STRUCT(MeshShape, (), (rows, columns))
BOOST_DESCRIBE_STRUCT(CoreRange, (), (first, last))
}  // namespace tensim

namespace tensim::kernels {

inline constexpr int64_t kTileSide = 32;

using Shape = std::vector<int64_t>;  // Outermost dimension first.

BOOST_DEFINE_FIXED_ENUM_CLASS(DataType, uint8_t, Float32, BFloat16, Bfp8, Bfp4, Int32, UInt32, UInt16, UInt8)
BOOST_DEFINE_FIXED_ENUM_CLASS(Layout, uint8_t, Tile, RowMajor)
BOOST_DEFINE_FIXED_ENUM_CLASS(BufferType, uint8_t, Dram, L1)
BOOST_DEFINE_FIXED_ENUM_CLASS(MemoryLayout, uint8_t, Interleaved, HeightSharded, WidthSharded, BlockSharded)

// How a tensor, seen as a matrix of all its rows, is cut up between cores or DRAM banks.
struct ShardSpec {
  std::vector<CoreRange> grid;
  int64_t height = 0;  // In elements.
  int64_t width = 0;
  bool column_major = false;

  // The grid's cores, in the order that shards are dealt out.
  [[nodiscard]] std::vector<LogicalCore> cores() const;
  [[nodiscard]] CoreRange bounding_box() const;
  bool operator==(const ShardSpec&) const = default;
};
BOOST_DESCRIBE_STRUCT(ShardSpec, (), (grid, height, width, column_major))

struct MemoryConfig {
  BufferType buffer = BufferType::Dram;
  MemoryLayout layout = MemoryLayout::Interleaved;
  std::optional<ShardSpec> shard;  // Set unless interleaved.
  bool operator==(const MemoryConfig&) const = default;
};
BOOST_DESCRIBE_STRUCT(MemoryConfig, (), (buffer, layout, shard))

struct TensorSpec {
  Shape shape;
  DataType dtype = DataType::BFloat16;
  Layout layout = Layout::Tile;
  MemoryConfig memory;
  Shape padded_to;  // Empty, unless the tensor is padded further than its layout needs.

  // At least two dimensions; the last two are whole tiles if tiled.
  [[nodiscard]] Shape padded_shape() const;
  [[nodiscard]] int64_t volume() const;
  [[nodiscard]] int64_t padded_volume() const;
  // A dimension of the shape. Negative counts from the end; those beyond the rank are 1.
  [[nodiscard]] int64_t dim(int index) const;

  // The padded tensor as `batches` matrices.
  [[nodiscard]] int64_t batches() const;
  [[nodiscard]] int64_t padded_height() const;
  [[nodiscard]] int64_t padded_width() const;
  [[nodiscard]] int64_t rows() const { return batches() * padded_height(); }
  [[nodiscard]] int64_t height_tiles() const { return ceil_div(padded_height(), kTileSide); }
  [[nodiscard]] int64_t width_tiles() const { return ceil_div(padded_width(), kTileSide); }
  [[nodiscard]] int64_t tiles() const { return batches() * height_tiles() * width_tiles(); }

  // A page is a tile, or a row of a row-major tensor.
  [[nodiscard]] int64_t pages() const { return tiled() ? tiles() : rows(); }
  [[nodiscard]] Bytes page_size() const;
  [[nodiscard]] Bytes size() const { return page_size() * pages(); }

  [[nodiscard]] bool tiled() const { return layout == Layout::Tile; }
  [[nodiscard]] bool sharded() const { return memory.layout != MemoryLayout::Interleaved; }
  [[nodiscard]] bool in_dram() const { return memory.buffer == BufferType::Dram; }
  [[nodiscard]] bool in_l1_shards() const { return sharded() && !in_dram(); }
  bool operator==(const TensorSpec&) const = default;
};
BOOST_DESCRIBE_STRUCT(TensorSpec, (), (shape, dtype, layout, memory, padded_to))

Bytes tile_size(DataType dtype);
// Block formats exist only in tiles; their rows are bfloat16.
Bytes element_size(DataType dtype);
bool is_block_float(DataType dtype);
bool is_integer(DataType dtype);

// The first `count` cores of `grid`, taken along rows.
std::vector<CoreRange> first_cores(int count, GridSize grid);

std::string to_string(DataType dtype);      // "bf16"
std::string to_string(const Shape& shape);  // "32x1x2048"

}  // namespace tensim::kernels
