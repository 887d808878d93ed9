// What the calls of convolution and pooling share: their shape, their shardings, and the halo before their op.
#pragma once

#include "kernels/conv/halo/op.h"
#include "kernels/core/choices.h"
#include "kernels/core/expansion.h"

namespace tensim::kernels {

// With this many, untilizing an image takes longer than convolving the padding of its tiles.
inline constexpr int64_t kFewestTiledChannels = kTileSide / 2;

// Of a flattened image. `channels_from` is the prepared weights, or for a pool the image again.
Shape flat_window_shape(const Window& window, ShapeRef image, ShapeRef channels_from);

// The cores of a sharding. Pixels are split `down` them, and channels `across`.
struct WindowCores {
  MemoryLayout layout = MemoryLayout::HeightSharded;
  std::vector<CoreRange> grid;
  bool column_major = false;

  static WindowCores of(const MemoryConfig& memory);
  // Height shards use only `down`, and width shards only `across`.
  static WindowCores make(MemoryLayout layout, int64_t down, int64_t across, const sim::Board& board,
                          bool column_major = false);

  [[nodiscard]] int down() const;
  [[nodiscard]] int across() const;
  [[nodiscard]] int count() const { return down() * across(); }
  // The tensor in equal shards, whose sides are multiples of these units. The last cores may get none.
  [[nodiscard]] TensorSpec shard(const TensorSpec& tensor, int64_t row_unit, int64_t column_unit) const;
  bool operator==(const WindowCores&) const = default;
};

// As [1, 1, pixels, C].
TensorSpec with_pixels(const TensorSpec& image, int64_t pixels);
// These launch what the change of shape takes, which for rows is nothing.
TensorSpec flatten_image(Expansion& expansion, const TensorSpec& image);
TensorSpec unflatten_image(Expansion& expansion, const TensorSpec& image, const Window& window,
                           ShapeRef spacing = std::array<int64_t, 2>{1, 1});

// Its output is in rows, on all the cores of the image's grid.
DeviceOp halo_op(const Halo& halo, const TensorSpec& shards);

// A core's part of a sharded tensor.
Bytes shard_size(const TensorSpec& tensor);
// What a halo needs of L1 for both its tensors, and for untilizing.
Bytes halo_need(const DeviceOp& halo);

// The cores on which a matmul would have left the image in height shards, if they are not `usual`. A strided window's
// halo can read it there, which spares a copy of the whole image.
std::optional<WindowCores> producers_cores(const TensorSpec& image, const WindowCores& usual, GridSize grid);

// The call with its output in these shards, and its image in DRAM or in those shards.
void add_placements(std::vector<Call>& choices, Call call, const MemoryConfig& image, const MemoryConfig& output);

}  // namespace tensim::kernels
