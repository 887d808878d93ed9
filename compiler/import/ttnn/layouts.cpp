// Where the TTNN dialect puts a tensor: its format, layout, memory and shards.
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include "compiler/import/ttnn/attribute_reader.h"

namespace tensim::compiler {
namespace {

using kernels::BufferType;
using kernels::DataType;
using kernels::MemoryLayout;

constexpr int64_t kLongestSide = 1024;
constexpr int64_t kLongestShard = int64_t{1} << 40;

// An entry is a value in brackets, with or without the name of its attribute before them.
const Term& value_at(const Term& term, size_t index) {
  if (index >= term.entries.size()) throw Error("a layout or a memory config is cut short");
  return term.entries[index].back();
}

int side_of(StringRef digits) {
  int side = 0;
  if (!llvm::to_integer(digits, side, 10) || side < 0 || side > kLongestSide)
    throw Error("'{:.20}' is no place in a grid of cores", digits.str());
  return side;
}

LogicalCore core_at(const Term& pair) { return {side_of(value_at(pair, 0).text), side_of(value_at(pair, 1).text)}; }

// Unset for the host's memory.
std::optional<BufferType> buffer_named(StringRef name) {
  if (name == "system_memory") return std::nullopt;
  if (name == "dram") return BufferType::Dram;
  if (name == "l1" || name == "l1_small") return BufferType::L1;
  throw Error("the buffer type '{:.40}' is unknown", name.str());
}

// Takes the sizes from the front of 13x8xbf16.
Dims take_sizes(StringRef& text) {
  Dims sizes;
  for (int64_t size = 0; !text.consumeInteger(10, size); text.consume_front("x")) {
    if (size < 0 || size > kLongestShard) throw Error("a layout has a side of {}", size);
    sizes.push_back(size);
  }
  return sizes;
}

// Older files place shards by an affine map, whose only divisor is the width of the rows that they fill.
std::optional<int> divisor_in(const Term& term) {
  for (const Term::Entry& entry : term.entries) {
    for (const auto& [index, part] : llvm::enumerate(entry)) {
      if (index > 0 && entry[index - 1].is("floordiv")) return std::max(side_of(part.text), 1);
      if (const std::optional<int> within = divisor_in(part)) return within;
    }
  }
  return std::nullopt;
}

kernels::Cores cores_of(const Term& layout, const kernels::MemoryConfig& memory, int grid_width) {
  if (const ArrayRef<Term> named = layout.field("core_ranges"); !named.empty()) return core_ranges_in(named.back());
  const Term& grid = value_at(layout, 1);
  const auto [rows, columns] = value_at(grid, 0).text.split('x');
  const GridSize size{side_of(columns), side_of(rows)};
  if (size.cores() == 0) throw Error("a sharded layout has a grid of no cores");
  if (memory.buffer == BufferType::Dram) return {{{0, 0}, {size.cores() - 1, 0}}};
  if (memory.layout == MemoryLayout::BlockSharded || !layout.field("exactGrid").empty())
    return {{{0, 0}, {size.x - 1, size.y - 1}}};
  return kernels::first_cores(size.cores(), {divisor_in(grid).value_or(grid_width), size.cores()});
}

}  // namespace

DataType data_type_named(StringRef name) {
  // The compiler narrows what the device lacks.
  const std::optional<DataType> type = llvm::StringSwitch<std::optional<DataType>>(name)
                                           .Cases({"f32", "f64"}, DataType::Float32)
                                           .Cases({"bf16", "f16", "i1"}, DataType::BFloat16)
                                           .Cases({"bfp_bf8", "bfp_f8"}, DataType::Bfp8)
                                           .Cases({"bfp_bf4", "bfp_f4"}, DataType::Bfp4)
                                           .Cases({"si32", "i32", "si64", "i64"}, DataType::Int32)
                                           .Cases({"u32", "ui32", "ui64"}, DataType::UInt32)
                                           .Cases({"u16", "ui16", "i16", "si16"}, DataType::UInt16)
                                           .Cases({"u8", "ui8", "i8", "si8"}, DataType::UInt8)
                                           .Default(std::nullopt);
  if (!type) throw Error("the format '{:.40}' is unknown", name.str());
  return *type;
}

MemoryLayout memory_layout_named(StringRef name) {
  if (name == "interleaved") return MemoryLayout::Interleaved;
  if (name == "height_sharded") return MemoryLayout::HeightSharded;
  if (name == "width_sharded") return MemoryLayout::WidthSharded;
  if (name == "block_sharded") return MemoryLayout::BlockSharded;
  throw Error("the memory layout '{:.40}' is unknown, or not modelled", name.str());
}

kernels::Cores core_ranges_in(const Term& term) {
  if (!term.entries.empty() && term.entries[0].back().is("("))
    return {{core_at(value_at(term, 0)), core_at(value_at(term, 1))}};
  kernels::Cores all;
  for (const Term::Entry& entry : term.entries) llvm::append_range(all, core_ranges_in(entry.back()));
  return all;
}

kernels::MemoryConfig memory_config_of(const Term& config) {
  kernels::MemoryConfig memory{buffer_named(value_at(config, 0).enumerator()).value_or(BufferType::Dram)};
  if (config.entries.size() > 1) memory.layout = memory_layout_named(value_at(config, 1).enumerator());
  if (config.entries.size() < 3 || memory.layout == MemoryLayout::Interleaved) return memory;
  const Term& shard = value_at(config, 2);
  StringRef text = value_at(shard, 1).enumerator();
  const Dims sides = take_sizes(text);
  if (sides.size() != 2) throw Error("a shard must have two sides");
  memory.shard = {core_ranges_in(value_at(shard, 0)), sides[0], sides[1],
                  value_at(shard, 2).enumerator() == "col_major"};
  return memory;
}

PlacedSpec layout_of(const Term& layout, int grid_width) {
  if (layout.text != "ttnn_layout") throw Error("the encoding '{:.40}' is unknown, or not modelled", layout.text.str());
  const auto memref =
      std::ranges::find_if(layout.entries, [](const Term::Entry& each) { return each[0].is("memref"); });
  if (memref == layout.entries.end()) throw Error("a layout has no memref");
  const Term& buffer = memref->back();
  const bool is_tiled = value_at(buffer, 0).is("<");
  StringRef element = buffer.entries[0][0].text;
  Dims shard = take_sizes(element);
  if (is_tiled) {
    const Term& tile = value_at(buffer, 0);
    if (value_at(tile, 0).text != "32x32") throw Error("only tiles of 32x32 are modelled");
    element = value_at(tile, 1).text;
    for (int64_t& side : shard) side *= kernels::kTileSide;
  }

  const std::optional<BufferType> place = buffer_named(value_at(buffer, 1).enumerator());
  PlacedSpec placed{
      {.dtype = data_type_named(element), .layout = is_tiled ? kernels::Layout::Tile : kernels::Layout::RowMajor},
      place.has_value()};
  if (!place) return placed;
  kernels::MemoryConfig& memory = placed.spec.memory;
  memory.buffer = *place;
  if (const auto next = std::next(memref); next != layout.entries.end() && next->back().is("<"))
    memory.layout = memory_layout_named(next->back().enumerator());
  if (memory.layout == MemoryLayout::Interleaved) return placed;
  if (shard.size() != 2) throw Error("a shard must have two sides");
  memory.shard = {cores_of(layout, memory, grid_width), shard[0], shard[1]};
  return placed;
}

}  // namespace tensim::compiler
