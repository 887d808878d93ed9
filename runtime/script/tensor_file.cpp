// A file is the size of its header in 8 bytes, the header as a FlatBuffer, and each chip's pages as the device holds
// them. The tables are those of tt-metal's tensor.fbs and tensor_spec.fbs.
#include "runtime/script/tensor_file.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <map>

#include "base/files.h"
#include "runtime/script/flat_table.h"
#include "runtime/script/tensor_rules.h"

namespace tensim::runtime::script {
namespace {

using kernels::DataType;
using kernels::kTileSide;
using kernels::MemoryConfig;
using kernels::MemoryLayout;
using kernels::Shape;
using kernels::TensorSpec;
using kernels::Values;

// The fields of each table.
enum TensorField : uint8_t { Spec, Mesh, Parts };
enum PartField : uint8_t { StorageKind, Storage, Coordinate };
enum SpecField : uint8_t { Dimensions, Form };
enum FormField : uint8_t { Format, PageKind, Page, Placement, Alignment };
enum TileField : uint8_t { TileHeight, TileWidth, Transposed };
enum MemoryField : uint8_t { Scheme, Buffer, Shards };
enum ShardsField : uint8_t { Grid, ShardHeight, ShardWidth, Orientation };

// By their codes. Code 1 of the schemes is not in use.
constexpr std::array kFormats = {DataType::BFloat16, DataType::Float32, DataType::UInt32, DataType::Bfp8,
                                 DataType::Bfp4,     DataType::UInt8,   DataType::UInt16, DataType::Int32};
constexpr std::array kSchemes = {MemoryLayout::Interleaved, MemoryLayout::Interleaved, MemoryLayout::HeightSharded,
                                 MemoryLayout::WidthSharded, MemoryLayout::BlockSharded};
constexpr int kInFile = 1;
constexpr int kRowPages = 1;
constexpr int kTilePages = 2;
constexpr int64_t kSizeBytes = 8;
constexpr int64_t kDataAlignment = 64;

struct Extent {
  uint64_t offset;  // From the end of the header.
  uint64_t size;
  auto operator<=>(const Extent&) const = default;
};

constexpr int64_t kFaceSide = 16;
constexpr int64_t kTileElements = kTileSide * kTileSide;

// Calls `visit(element, stored, count)` for each run of elements that lie together both in row-major order and in the
// pages. In tiles that is a row of a face.
template <typename Visit>
void for_each_stored_run(const TensorSpec& spec, Visit visit) {
  const int64_t height = spec.dim(-2);
  const int64_t width = spec.dim(-1);
  const int64_t padded_height = spec.padded_height();
  const int64_t padded_width = spec.padded_width();
  const int64_t run = spec.tiled() ? kFaceSide : width;
  for (int64_t index = 0, rows = spec.volume() / width; index < rows; ++index) {
    const int64_t row = index / height * padded_height + index % height;
    for (int64_t column = 0; column < width; column += run) {
      const int64_t tile = row / kTileSide * (padded_width / kTileSide) + column / kTileSide;
      const int64_t face = row / kFaceSide % 2 * 2 + column / kFaceSide % 2;
      const int64_t in_tiles = tile * kTileElements + (face * kFaceSide + row % kFaceSide) * kFaceSide;
      visit(index * width + column, spec.tiled() ? in_tiles : row * padded_width, std::min(run, width - column));
    }
  }
}

// A row of a face in a block format. A tile starts with each row's exponent. Then each element is a sign and a
// magnitude, whose highest bit has that exponent.
struct BlockRow {
  static constexpr int kBias = 127;

  BlockRow(DataType dtype, int64_t stored) : bits(dtype == DataType::Bfp8 ? 8 : 4), sign(1 << (bits - 1)) {
    const int64_t tile = stored / kTileElements * tile_size(dtype).count;
    exponent_at = tile + stored % kTileElements / kFaceSide;
    elements_at = tile + kTileElements / kFaceSide + stored % kTileElements * bits / 8;
  }

  void decode(std::string_view pages, std::span<float> elements) const {
    const int scale = static_cast<uint8_t>(pages[exponent_at]) - kBias - (bits - 2);
    for (int64_t bit = 0; float& element : elements) {
      const int code = static_cast<uint8_t>(pages[elements_at + bit / 8]) >> bit % 8;
      const float magnitude = std::ldexp(static_cast<float>(code & (sign - 1)), scale);
      element = (code & sign) != 0 ? -magnitude : magnitude;
      bit += bits;
    }
  }

  void encode(std::span<const float> elements, std::string& pages) const {
    uint32_t exponent = 0;
    for (const float element : elements)
      exponent = std::max(exponent, (std::bit_cast<uint32_t>(element) & kernels::kExponentBits) >> 23);
    pages[exponent_at] = static_cast<char>(exponent);
    const int scale = static_cast<int>(exponent) - kBias - (bits - 2);
    for (int64_t bit = 0; const float element : elements) {
      const auto magnitude =
          static_cast<int>(std::fmin(std::nearbyint(std::ldexp(std::abs(element), -scale)), sign - 1));
      char& byte = pages[elements_at + bit / 8];
      byte = static_cast<char>(byte | (magnitude | (element < 0 && magnitude > 0 ? sign : 0)) << bit % 8);
      bit += bits;
    }
  }

  int bits;
  int sign;
  int64_t exponent_at;
  int64_t elements_at;
};

// How far up its word an element lies.
int shift_of(DataType dtype) { return dtype == DataType::BFloat16 ? 16 : 0; }

Values decoded(std::string_view pages, const TensorSpec& spec) {
  Values values(spec.shape, spec.dtype);
  const int64_t size = element_size(spec.dtype).count;
  for_each_stored_run(spec, [&](int64_t first, int64_t stored, int64_t count) {
    const std::span<float> elements(values.words() + first, count);
    if (is_block_float(spec.dtype)) {
      BlockRow(spec.dtype, stored).decode(pages, elements);
      return;
    }
    for (float& element : elements) {
      uint32_t word = 0;
      std::memcpy(&word, &pages[stored++ * size], size);
      element = std::bit_cast<float>(word << shift_of(spec.dtype));
    }
  });
  return values;
}

std::string encoded(const Values& values, const TensorSpec& spec) {
  std::string pages(spec.size().count, '\0');
  const int64_t size = element_size(spec.dtype).count;
  for_each_stored_run(spec, [&](int64_t first, int64_t stored, int64_t count) {
    const std::span<const float> elements(values.words() + first, count);
    if (is_block_float(spec.dtype)) {
      BlockRow(spec.dtype, stored).encode(elements, pages);
      return;
    }
    for (const float element : elements) {
      const uint32_t word = std::bit_cast<uint32_t>(element) >> shift_of(spec.dtype);
      std::memcpy(&pages[stored++ * size], &word, size);
    }
  });
  return pages;
}

// The alignment is of the last dimensions.
TensorSpec aligned(TensorSpec spec, const Shape& alignment) {
  constexpr double kMostElements = 0x1p48;
  spec.padded_to = kernels::with_rank(spec.shape, std::max<size_t>(spec.shape.size(), 2));
  double elements = 1;
  auto unit = alignment.rbegin();
  for (int place = 0; int64_t& size : spec.padded_to | std::views::reverse) {
    if (place++ < 2 && unit != alignment.rend()) size = round_up(size, std::max<int64_t>(*unit++, 1));
    elements *= static_cast<double>(size);
    if (elements < 1 || elements > kMostElements)
      throw Error("a tensor of {} is not modelled", kernels::to_string(spec.shape));
  }
  return spec;
}

MemoryConfig memory_in(const FlatTable& table) {
  const auto scheme = table.number<uint16_t>(Scheme);
  if (scheme >= kSchemes.size()) throw Error("its sharding is not modelled");
  MemoryConfig memory{table.number<uint16_t>(Buffer) == 1 ? kernels::BufferType::L1 : kernels::BufferType::Dram,
                      kSchemes.at(scheme)};
  if (memory.layout == MemoryLayout::Interleaved) return memory;
  const FlatTable shards = table.table(Shards);
  memory.shard = {.height = shards.number<uint32_t>(ShardHeight),
                  .width = shards.number<uint32_t>(ShardWidth),
                  .column_major = shards.number<uint8_t>(Orientation) != 0};
  const auto core = [](const FlatTable& place) { return LogicalCore{place.number<int>(0), place.number<int>(1)}; };
  for (const FlatTable& range : shards.table(Grid).tables(0))
    memory.shard->grid.push_back({core(range.table(0)), core(range.table(1))});
  return memory;
}

FlatField memory_field(const MemoryConfig& memory) {
  FlatField shards;
  if (memory.shard) {
    const auto core = [](LogicalCore place) {
      return FlatField::table({FlatField::number(place.x), FlatField::number(place.y)});
    };
    std::vector<FlatField> ranges;
    ranges.reserve(memory.shard->grid.size());
    for (const auto& [first, last] : memory.shard->grid) ranges.push_back(FlatField::table({core(first), core(last)}));
    shards = FlatField::table({FlatField::table({FlatField::tables(ranges)}), FlatField::number(memory.shard->height),
                               FlatField::number(memory.shard->width),
                               FlatField::number(memory.shard->column_major ? 1 : 0)});
  }
  return FlatField::table({FlatField::number(std::ranges::find(kSchemes, memory.layout) - kSchemes.begin()),
                           FlatField::number(memory.buffer == kernels::BufferType::L1 ? 1 : 0), shards});
}

TensorSpec spec_in(const FlatTable& table) {
  const FlatTable form = table.table(Form);
  const auto format = form.number<uint8_t>(Format);
  if (format >= kFormats.size()) throw Error("its number format is not modelled");
  const bool tiled = form.number<uint8_t>(PageKind) == kTilePages;
  if (tiled) {
    const FlatTable tile = form.table(Page).table(0);
    if (tile.number<uint32_t>(TileHeight) != kTileSide || tile.number<uint32_t>(TileWidth) != kTileSide ||
        tile.number<uint8_t>(Transposed) != 0)
      throw Error("only plain tiles of 32x32 are modelled");
  }
  return {table.numbers(Dimensions), kFormats.at(format), tiled ? kernels::Layout::Tile : kernels::Layout::RowMajor,
          memory_in(form.table(Placement))};
}

FlatField spec_field(const TensorSpec& spec, const Shape& alignment) {
  const FlatField side = FlatField::number(kTileSide);
  const FlatField page = spec.tiled() ? FlatField::table({FlatField::table({side, side})}) : FlatField::table({});
  const FlatField form =
      FlatField::table({FlatField::number(std::ranges::find(kFormats, spec.dtype) - kFormats.begin()),
                        FlatField::number(spec.tiled() ? kTilePages : kRowPages), page, memory_field(spec.memory),
                        FlatField::numbers(alignment)});
  return FlatField::table({FlatField::numbers(spec.shape), form});
}

class FileParts {
 public:
  explicit FileParts(const std::filesystem::path& path) {
    std::error_code fault;
    size_ = std::filesystem::file_size(path, fault);
    if (fault) throw Error("{}", fault.message());
    stream_.open(path, std::ios::binary);
  }

  void expect(uint64_t start, Extent extent) const {
    if (start > size_ || extent.offset > size_ - start || extent.size > size_ - start - extent.offset)
      throw Error("it is cut off, or is no tensor's file");
  }

  std::string read(uint64_t start, Extent extent) {
    expect(start, extent);
    std::string bytes(extent.size, '\0');
    stream_.seekg(static_cast<std::streamoff>(start + extent.offset));
    if (!stream_.read(bytes.data(), std::ssize(bytes))) throw Error("reading it failed");
    return bytes;
  }

 private:
  uint64_t size_;
  std::ifstream stream_;
};

TensorFile parse(FileParts& file, bool with_values) {
  uint64_t header_size = 0;
  std::memcpy(&header_size, file.read(0, {0, kSizeBytes}).data(), kSizeBytes);
  const std::string header = file.read(kSizeBytes, {0, header_size});
  const FlatTable root = FlatTable::root(header);
  const TensorSpec spec = spec_in(root.table(Spec));
  check_on_host(spec);
  const TensorSpec stored = aligned(spec, root.table(Spec).table(Form).numbers(Alignment));

  std::map<Shape, Extent> extents;  // By each chip's place in the mesh.
  for (const FlatTable& part : root.tables(Parts)) {
    if (part.number<uint8_t>(StorageKind) != kInFile) throw Error("its values are in another file");
    const auto extent = part.structure<Extent>(Storage);
    file.expect(kSizeBytes + header_size, extent);
    if (std::cmp_not_equal(extent.size, stored.size().count))
      throw Error("{} B do not make {} of {}", extent.size, kernels::to_string(spec.shape), to_string(spec.dtype));
    extents[part.table(Coordinate).numbers(0)] = extent;
  }
  if (extents.empty()) throw Error("it holds no values");

  std::map<Extent, Values> distinct;
  std::vector<Values> chips;
  for (const auto& [place, extent] : extents) {
    if (!with_values) break;
    if (!distinct.contains(extent)) distinct[extent] = decoded(file.read(kSizeBytes + header_size, extent), stored);
    chips.push_back(distinct[extent]);
  }
  return {spec, static_cast<int>(extents.size()), kernels::MeshValues(std::move(chips))};
}

}  // namespace

TensorFile read_tensor_file(const std::filesystem::path& path, bool with_values) {
  try {
    FileParts file(path);
    return parse(file, with_values);
  } catch (const Error& error) {
    throw Error("cannot read {}: {}", path.string(), error.what());
  }
}

void write_tensor_file(const std::filesystem::path& path, const TensorSpec& spec, const kernels::MeshValues& values,
                       MeshShape mesh) {
  const OutputFile file(path);
  const Shape alignment =
      spec.tiled() ? Shape{kTileSide, kTileSide} : Shape{spec.memory.shard ? spec.memory.shard->width : 1};
  const TensorSpec stored = aligned(spec, alignment);
  std::string pages;
  std::map<const float*, Extent> written;
  std::vector<FlatField> parts;
  for (int chip = 0; chip < mesh.chips(); ++chip) {
    const Values& own = values.on(chip);
    const auto [entry, is_new] =
        written.try_emplace(own.words(), Extent{pages.size(), static_cast<uint64_t>(stored.size().count)});
    if (is_new) pages += encoded(convert(own, spec.dtype, kernels::Rounding::Host), stored);
    const FlatField place = FlatField::table({FlatField::numbers({mesh.position(chip, 0), mesh.position(chip, 1)})});
    parts.push_back(FlatField::table({FlatField::number(kInFile), FlatField::structure(entry->second), place}));
  }
  const FlatField mesh_field = FlatField::table({FlatField::numbers({mesh.rows, mesh.columns})});
  std::string header = FlatField::table({spec_field(spec, alignment), mesh_field, FlatField::tables(parts)}).buffer();
  header.resize(round_up(kSizeBytes + std::ssize(header), kDataAlignment) - kSizeBytes);
  const uint64_t header_size = header.size();
  file.write(std::string(reinterpret_cast<const char*>(&header_size), kSizeBytes) + header + pages);
}

}  // namespace tensim::runtime::script
