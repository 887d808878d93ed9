#include "kernels/conv/window_call.h"

#include "kernels/conv/window_geometry.h"
#include "kernels/core/shardings.h"

namespace tensim::kernels {
namespace {

int cores_in(const std::vector<CoreRange>& grid) {
  int count = 0;
  for (const CoreRange& range : grid) count += range.size().cores();
  return count;
}

GridSize box_of(const std::vector<CoreRange>& grid) { return ShardSpec{grid}.bounding_box().size(); }

TensorSpec reshape_image(Expansion& expansion, const TensorSpec& image, const Shape& shape) {
  if (image.shape == shape) return image;
  return image.tiled() ? expansion.reshape(image, shape) : with_shape(image, shape);
}

}  // namespace

Shape flat_window_shape(const Window& window, ShapeRef image, ShapeRef channels_from) {
  expect_rank("a flattened image", image, 4);
  expect_rank("prepared weights", channels_from, 4);
  return {1, 1, window.output_pixels(), channels_from.back()};
}

WindowCores WindowCores::of(const MemoryConfig& memory) {
  if (!memory.shard || memory.shard->grid.empty()) throw Error("a sharded image needs a shard spec");
  return {memory.layout, memory.shard->grid, memory.shard->column_major};
}

WindowCores WindowCores::make(MemoryLayout layout, int64_t down, int64_t across, const sim::Board& board,
                              bool column_major) {
  if (layout == MemoryLayout::Interleaved) throw Error("an image is sharded by height, by width or in blocks");
  if (layout != MemoryLayout::BlockSharded)
    return {layout, first_cores(static_cast<int>(layout == MemoryLayout::HeightSharded ? down : across), board.grid)};
  if (column_major) std::swap(down, across);
  return {layout, {{{0, 0}, {static_cast<int>(across) - 1, static_cast<int>(down) - 1}}}, column_major};
}

int WindowCores::down() const {
  if (layout != MemoryLayout::BlockSharded) return layout == MemoryLayout::HeightSharded ? cores_in(grid) : 1;
  return column_major ? box_of(grid).x : box_of(grid).y;
}

int WindowCores::across() const {
  if (layout != MemoryLayout::BlockSharded) return layout == MemoryLayout::WidthSharded ? cores_in(grid) : 1;
  return column_major ? box_of(grid).y : box_of(grid).x;
}

TensorSpec WindowCores::shard(const TensorSpec& tensor, int64_t row_unit, int64_t column_unit) const {
  const int64_t height = round_up(ceil_div(tensor.volume() / tensor.dim(-1), down()), row_unit);
  const int64_t width = round_up(ceil_div(tensor.dim(-1), across()), column_unit);
  return with_memory(tensor, {BufferType::L1, layout, ShardSpec{grid, height, width, column_major}});
}

TensorSpec with_pixels(const TensorSpec& image, int64_t pixels) {
  return with_shape(image, {1, 1, pixels, image.dim(-1)});
}

TensorSpec flatten_image(Expansion& expansion, const TensorSpec& image) {
  return reshape_image(expansion, image, {1, 1, image.volume() / image.dim(-1), image.dim(-1)});
}

TensorSpec unflatten_image(Expansion& expansion, const TensorSpec& image, const Window& window, ShapeRef spacing) {
  return reshape_image(expansion, image,
                       {window.batch, ceil_div(window.height.input, spacing[0]),
                        ceil_div(window.width.input, spacing[1]), image.dim(-1)});
}

DeviceOp halo_op(const Halo& halo, const TensorSpec& shards) {
  const WindowCores cores = WindowCores::of(shards.memory);
  TensorSpec gathered = with_layout(shards, Layout::RowMajor);
  ShardSpec& shard = *gathered.memory.shard;
  shard.height = largest_halo(halo.window, halo.output_rows_per_core);
  gathered.shape = {1, 1, shard.height * cores.down(), shard.width * cores.across()};
  return {halo, {shards}, {gathered}};
}

Bytes shard_size(const TensorSpec& tensor) {
  const ShardSpec& shard = *tensor.memory.shard;
  return tensor.tiled()
             ? tile_size(tensor.dtype) * (ceil_div(shard.height, kTileSide) * ceil_div(shard.width, kTileSide))
             : element_size(tensor.dtype) * (shard.height * shard.width);
}

Bytes halo_need(const DeviceOp& halo) {
  const TensorSpec& image = halo.inputs[0];
  const Bytes pixel = element_size(image.dtype) * image.memory.shard->width;
  // Each RISC has a pixel of padding, and two rows of tiles.
  return shard_size(image) + shard_size(halo.outputs[0]) + pixel * (image.tiled() ? 2 + 4 * kTileSide : 2);
}

std::optional<WindowCores> producers_cores(const TensorSpec& image, const WindowCores& usual, GridSize grid) {
  if (usual.layout != MemoryLayout::HeightSharded || !image.tiled() || image.dim(-1) < kTileSide) return std::nullopt;
  const WindowCores cores = WindowCores::of(spread_over(image, usual.layout, grid));
  return cores.count() > usual.count() ? std::optional(cores) : std::nullopt;
}

void add_placements(std::vector<Call>& choices, Call call, const MemoryConfig& image, const MemoryConfig& output) {
  call.outputs[0].memory = output;
  call.inputs[0].memory = kInDram;
  choices.push_back(call);
  call.inputs[0].memory = image;
  const int64_t channels = call.inputs[0].dim(-1);
  const bool has_aligned_rows = channels % kChannelAlignment == 0 && image.layout == MemoryLayout::HeightSharded;
  if (call.inputs[0].tiled() ? channels >= kFewestTiledChannels : has_aligned_rows) choices.push_back(call);
}

}  // namespace tensim::kernels
