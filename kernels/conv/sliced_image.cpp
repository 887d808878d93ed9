#include "kernels/conv/sliced_image.h"

#include <algorithm>

#include "kernels/conv/padded_slice/op.h"
#include "kernels/conv/slice_write/op.h"
#include "kernels/core/shardings.h"
#include "kernels/core/work_split.h"

namespace tensim::kernels {
namespace {

struct AxisSlice {
  Range outputs;
  Range stored;  // The input's pixels.
  WindowAxis axis;
};

AxisSlice part_of(const WindowAxis& whole, int64_t spacing, Range outputs) {
  const int64_t all = ceil_div(whole.input, spacing);
  if (outputs.count == whole.output()) return {outputs, {0, all}, whole};
  const Range wanted{outputs.first * whole.stride - whole.pad_before,
                     (outputs.count - 1) * whole.stride + whole.span()};
  const int64_t first = std::min(ceil_div(std::max<int64_t>(wanted.first, 0), spacing), all - 1);
  const int64_t end = std::clamp(ceil_div(std::max<int64_t>(wanted.end(), 0), spacing), first + 1, all);
  WindowAxis axis = whole;
  axis.input = (end - first - 1) * spacing + 1;
  axis.pad_before = std::clamp<int64_t>(first * spacing - wanted.first, 0, wanted.count - axis.input);
  axis.pad_after = wanted.count - axis.input - axis.pad_before;
  return {outputs, {first, end - first}, axis};
}

struct ImageSlice {
  AxisSlice down;
  AxisSlice across;
  Window window;
};

int64_t unit_of(const SlicedImage& image, SliceAxis axis) {
  return axis == SliceAxis::Width && image.output_layout == Layout::Tile ? kTileSide : 1;
}

int64_t most_slices(const SlicedImage& image, SliceAxis axis) {
  return ceil_div((axis == SliceAxis::Width ? image.window.width : image.window.height).output(), unit_of(image, axis));
}

// The first slices take a unit more than the others.
ImageSlice slice_of(const SlicedImage& image, Slicing slicing, int64_t index) {
  const Window& whole = image.window;
  const int64_t units = most_slices(image, slicing.axis);
  const int64_t unit = unit_of(image, slicing.axis);
  const auto start = [&](int64_t n) {
    return (n * (units / slicing.count) + std::min(n, units % slicing.count)) * unit;
  };
  const auto part = [&](const WindowAxis& axis, int64_t spacing, bool is_cut) {
    const Range cut{start(index), start(index + 1) - start(index)};
    return part_of(axis, spacing, is_cut ? cut.clipped(axis.output()) : Range{0, axis.output()});
  };
  ImageSlice slice{part(whole.height, image.spacing[0], slicing.axis == SliceAxis::Height),
                   part(whole.width, image.spacing[1], slicing.axis == SliceAxis::Width)};
  slice.window = {whole.batch, slice.down.axis, slice.across.axis};
  WindowAxis& width = slice.window.width;
  if (image.output_layout == Layout::Tile && slicing.count > 1)
    width.pad_after += (round_up(width.output(), kTileSide) - width.output()) * width.stride;
  return slice;
}

// Only the slices at the edges differ, and those after the second are no larger.
Bytes largest_need(const SlicedImage& image, Slicing slicing) {
  Bytes most;
  for (const int64_t index : {int64_t{0}, int64_t{1}, slicing.count - 1}) {
    if (index < slicing.count) most = std::max(most, image.l1_need(slice_of(image, slicing, index).window));
  }
  return most;
}

SliceAxis likelier_axis(const SlicedImage& image) {
  constexpr int64_t kNarrowImage = 200;
  const int64_t height = ceil_div(image.window.height.input, image.spacing[0]);
  const int64_t width = ceil_div(image.window.width.input, image.spacing[1]);
  const bool by_height =
      image.output_layout == Layout::Tile ? width < kNarrowImage || height > width : height > 3 * width;
  return by_height ? SliceAxis::Height : SliceAxis::Width;
}

std::optional<Slicing> fewest_along(const SlicedImage& image, SliceAxis axis, Bytes room) {
  constexpr int64_t kTriedOneByOne = 256;
  const int64_t most = most_slices(image, axis);
  for (int64_t count = 1;; count = std::min(count + ceil_div(count, kTriedOneByOne), most)) {
    if (largest_need(image, {axis, count}) <= room) return Slicing{axis, count};
    if (count == most) return std::nullopt;
  }
}

}  // namespace

Bytes room_for_window_op(const sim::Board& board) { return board.l1_free() - Bytes(32768); }

std::optional<Slicing> SlicedImage::choose(std::optional<Slicing> asked, const sim::Board& board) const {
  const Bytes room = room_for_window_op(board);
  if (asked && asked->count == 0) return fewest_along(*this, asked->axis, room);
  if (asked) {
    if (const int64_t most = most_slices(*this, asked->axis); asked->count < 0 || asked->count > most)
      throw Error("num_slices is {}, and the output can be cut into at most {}", asked->count, most);
    return asked;
  }
  const SliceAxis first = likelier_axis(*this);
  if (const std::optional<Slicing> slicing = fewest_along(*this, first, room)) return slicing;
  return fewest_along(*this, first == SliceAxis::Width ? SliceAxis::Height : SliceAxis::Width, room);
}

bool SlicedImage::shrink_batch(const sim::Board& board) {
  while (window.batch > 1) {
    window.batch /= 2;
    if (choose(std::nullopt, board)) return true;
  }
  return false;
}

void SlicedImage::refuse(const sim::Board& board) const {
  const auto least = [&](SliceAxis axis) { return largest_need(*this, {axis, most_slices(*this, axis)}); };
  throw Error(
      "the smallest slice of the image needs {} of L1 on a core, and {} are free. Use a larger grid, a smaller "
      "window or a smaller act_block_h.",
      to_string(std::min(least(SliceAxis::Height), least(SliceAxis::Width))), to_string(room_for_window_op(board)));
}

TensorSpec SlicedImage::launch(Expansion& expansion, const TensorSpec& image, Slicing slicing) const {
  const int64_t batch = image.dim(0);
  const int64_t channels = expansion.output().dim(-1);
  const TensorSpec result{{batch, window.height.output(), window.width.output(), channels},
                          expansion.output().dtype,
                          output_layout,
                          kInDram};
  for (int64_t first = 0; first < batch; first += window.batch) {
    const Range images = Range{first, window.batch}.clipped(batch);
    for (int64_t index = 0; index < slicing.count; ++index) {
      auto [down, across, slice] = slice_of(*this, slicing, index);
      slice.batch = images.count;
      const PaddedSlice box{{first, down.stored.first, across.stored.first, 0},
                            {images.end(), down.stored.end(), across.stored.end(), image.dim(-1)}};
      const TensorSpec shards = run(slice, expansion.launch(box, {image}, shards_of(slice)));
      expansion.launch(SliceWrite{{first, down.outputs.first, across.outputs.first, 0},
                                  {images.end(), down.outputs.end(), across.outputs.end(), channels}},
                       {expansion.to_layout(shards, output_layout)}, result);
    }
  }
  return result;
}

}  // namespace tensim::kernels
