#include "runtime/script/tensor_rules.h"

#include <fmt/ranges.h>

#include "base/error.h"

namespace tensim::runtime::script {
namespace {

using kernels::MemoryLayout;
using kernels::TensorSpec;

std::string cores_text(const std::vector<CoreRange>& ranges) {
  std::vector<std::string> parts;
  parts.reserve(ranges.size());
  for (const auto& [first, last] : ranges)
    parts.push_back(fmt::format("[{}-{} - {}-{}]", first.x, first.y, last.x, last.y));
  return fmt::format("{{{}}}", fmt::join(parts, ", "));
}

// `grid` is that of the cores, or of the DRAM banks.
void check_shards(const TensorSpec& spec, GridSize grid) {
  const MemoryLayout kind = spec.memory.layout;
  const std::string_view name = kind == MemoryLayout::HeightSharded  ? "HEIGHT_SHARDED"
                                : kind == MemoryLayout::WidthSharded ? "WIDTH_SHARDED"
                                                                     : "BLOCK_SHARDED";
  if (!spec.memory.shard) throw Error("this {} memory config needs a shard spec", name);
  const kernels::ShardSpec& shard = *spec.memory.shard;
  const std::array sides = {shard.height, shard.width};
  if (std::ranges::min(sides) < 1 || shard.grid.empty())
    throw Error("shards of {} on {} hold nothing", sides, cores_text(shard.grid));
  if (spec.tiled() && (shard.height % kernels::kTileSide != 0 || shard.width % kernels::kTileSide != 0))
    throw Error("shards of {} are not whole tiles", sides);
  const CoreRange box = shard.bounding_box();
  if (box.last.x >= grid.x || box.last.y >= grid.y)
    throw Error("the shards' grid {} does not lie within {}x{}", cores_text(shard.grid), grid.x, grid.y);

  const int64_t down = ceil_div(spec.rows(), shard.height);
  const int64_t across = ceil_div(spec.padded_width(), shard.width);
  int cores = 0;
  for (const CoreRange& range : shard.grid) cores += range.size().cores();
  const GridSize size = box.size();
  const auto [most_down, most_across] = kind == MemoryLayout::HeightSharded  ? std::pair(cores, 1)
                                        : kind == MemoryLayout::WidthSharded ? std::pair(1, cores)
                                        : shard.column_major                 ? std::pair(size.x, size.y)
                                                                             : std::pair(size.y, size.x);
  if (down > most_down || across > most_across) {
    throw Error("{} takes {} by {} shards of {}, and {} on {} has {} by {}",
                spec.tiled() ? spec.padded_shape() : spec.shape, down, across, sides, name, cores_text(shard.grid),
                most_down, most_across);
  }
}

}  // namespace

void check_on_host(const TensorSpec& spec) {
  if (is_block_float(spec.dtype) && !spec.tiled())
    throw Error("{} exists only in TILE_LAYOUT", spec.dtype == kernels::DataType::Bfp8 ? "BFLOAT8_B" : "BFLOAT4_B");
}

void check_on_device(const TensorSpec& spec, const sim::Board& board) {
  // Within this, its size in bytes cannot overflow, however it is padded.
  constexpr double kMostElements = 0x1p48;
  double elements = 1;
  for (const int64_t size : spec.shape) {
    if (size < 1) throw Error("a tensor of {} is empty, which is not modelled", spec.shape);
    elements *= static_cast<double>(size);
  }
  if (elements > kMostElements) throw Error("out of memory: no device holds a tensor of {}", spec.shape);
  check_on_host(spec);
  if (spec.sharded())
    check_shards(spec, spec.in_dram() ? GridSize{static_cast<int>(board.dram.banks.size()), 1} : board.grid);
}

}  // namespace tensim::runtime::script
