// An image in DRAM that is too large for L1 goes through it in slices of its height or its width.
#pragma once

#include <functional>

#include "kernels/conv/slicing.h"
#include "kernels/conv/window_call.h"

namespace tensim::kernels {

// What an op may use of a core's L1, with the room that is commonly reserved for tables left out.
Bytes room_for_window_op(const sim::Board& board);

struct SlicedImage {
  Window window;
  Shape spacing = {1, 1};               // Between the stored pixels of a transposed convolution's window.
  Layout output_layout = Layout::Tile;  // In tiles, each slice's width is made whole tiles.
  std::function<Bytes(const Window& slice)> l1_need;
  // The shards that a slice is read into, and what launches the op on them.
  std::function<TensorSpec(const Window& slice)> shards_of;
  std::function<TensorSpec(const Window& slice, const TensorSpec& shards)> run;

  // The fewest slices that fit, along the axis that is asked for or else the likelier one first. Unset if none do.
  [[nodiscard]] std::optional<Slicing> choose(std::optional<Slicing> asked, const sim::Board& board) const;
  // Halves the batch, which TTNN never does, until some slices fit. False if none do.
  bool shrink_batch(const sim::Board& board);
  [[noreturn]] void refuse(const sim::Board& board) const;

  // The image is [N, H, W, C], and may have a larger batch than the window. So has the result, which is in DRAM.
  TensorSpec launch(Expansion& expansion, const TensorSpec& image, Slicing slicing) const;
};

}  // namespace tensim::kernels
