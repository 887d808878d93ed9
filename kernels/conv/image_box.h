// What moves a box of an interleaved image into shards, and back.
#pragma once

#include "kernels/core/passes.h"
#include "kernels/core/streams.h"

namespace tensim::kernels {

// The box's pixels, in order, as places in the image.
class ImageBox {
 public:
  // With `whole_tiles`, its rows go on into the padding of their last tile.
  ImageBox(const Shape& begins, const Shape& ends, const TensorSpec& image, bool whole_tiles = false)
      : image_(image),
        begins_(with_rank(begins, 4, 0)),
        extent_(with_rank(ends, 4)),
        shape_(with_rank(image.shape, 4)) {
    if (begins_.size() != 4 || extent_.size() != 4 || shape_.size() != 4) throw Error("an image has four dimensions");
    for (size_t dim = 0; dim < 4; ++dim) {
      const bool inside = dim == 3 || extent_[dim] <= shape_[dim];
      extent_[dim] -= begins_[dim];
      if (begins_[dim] < 0 || extent_[dim] < 1 || !inside)
        throw Error("the slice does not lie within {}", to_string(image.shape));
    }
    if (whole_tiles) extent_[2] = round_up(begins_[2] + extent_[2], kTileSide) - begins_[2];
  }

  [[nodiscard]] int64_t pixels() const { return extent_[0] * extent_[1] * extent_[2]; }

  // Its row in the padded image.
  [[nodiscard]] int64_t row_of(int64_t pixel) const {
    const int64_t line = pixel / extent_[2];
    const int64_t image_line = (begins_[0] + line / extent_[1]) * shape_[1] + begins_[1] + line % extent_[1];
    return image_line * image_.padded_height() + begins_[2] + pixel % extent_[2];
  }

  // The rows of tiles that these pixels touch, and how many pixels lie in each.
  [[nodiscard]] std::vector<Range> tile_rows(Range pixels) const {
    std::vector<Range> rows;
    for (int64_t pixel = pixels.first; pixel < pixels.end(); pixel += rows.back().count) {
      const int64_t row = row_of(pixel);
      rows.push_back({row / kTileSide,
                      std::min({kTileSide - row % kTileSide, extent_[2] - pixel % extent_[2], pixels.end() - pixel})});
    }
    return rows;
  }

 private:
  const TensorSpec& image_;
  Shape begins_;
  Shape extent_;
  Shape shape_;
};

struct SliceCore {
  Program& program;
  const ImageBox& box;
  TensorPages& image;
  Range pixels;
  Range channels;
  CircularBuffer& shard;

  [[nodiscard]] Bytes pixel_size() const { return element_size(image.spec().dtype) * channels.count; }
  [[nodiscard]] Range tile_columns() const {
    const int64_t first = channels.first / kTileSide;
    return Range{first, ceil_div(channels.end(), kTileSide) - first}.clipped(image.spec().width_tiles());
  }

  Kernel move_rows(DataMover& core, bool writing) const {
    const Cycles step = program.step(writing ? "slice_write_row" : "padded_slice_row");
    for (int64_t pixel = pixels.first; pixel < pixels.end(); ++pixel) {
      co_await (writing ? core.room_to_write() : core.room_to_read());
      core.spend(step);
      writing ? image.write(core, box.row_of(pixel), pixel_size(), channels.first)
              : image.read(core, box.row_of(pixel % box.pixels()), pixel_size(), channels.first);
    }
    co_await (writing ? core.noc_async_write_barrier() : core.noc_async_read_barrier());
    writing ? core.cb_pop_front(shard, 1) : core.cb_push_back(shard, 1);
  }

  // A row of tiles to a barrier.
  Kernel read_tiles(DataMover& core, CircularBuffer& tiles) const {
    const Range columns = tile_columns();
    for (const Range row : box.tile_rows(pixels)) {
      const Range pages{row.first * image.spec().width_tiles() + columns.first, columns.count};
      co_await read_pages(core, {image, pages, tiles, columns.count, same_page, program.step("row_index")});
    }
  }

  // Whole rows of tiles are untilized. The pixels that are wanted are then copied to the shard: one by one if that
  // is narrower than the tiles. Channels beyond the image take one more read for each pixel.
  Kernel pick_pixels(DataMover& core, CircularBuffer& rows) const {
    const int64_t width = tile_columns().count;
    const bool narrower = program.output().shards().width() != width * kTileSide;
    const Bytes size = element_size(program.output().spec().dtype) * program.output().shards().width();
    const int64_t beyond = channels.first + program.output().shards().width() - image.spec().padded_width();
    for (const Range row : box.tile_rows(pixels)) {
      co_await core.cb_wait_front(rows, width);
      core.noc_async_copy_local(narrower ? row.count : 1, size * (narrower ? 1 : row.count),
                                program.step("padded_slice_copy"));
      if (beyond > 0)
        core.noc_async_copy_local(row.count, element_size(program.output().spec().dtype) * beyond,
                                  program.step("local_read"));
      co_await core.noc_async_read_barrier();
      core.cb_pop_front(rows, width);
    }
    core.cb_push_back(shard, 1);
  }

  Kernel write_tiles(DataMover& core) const {
    const Range columns = tile_columns();
    const Cycles step = program.step("row_index");
    for (int64_t pixel = pixels.first; pixel < pixels.end(); pixel += kTileSide) {
      for (int64_t column = columns.first; column < columns.end(); ++column) {
        core.spend(step);
        image.write(core, box.row_of(pixel) / kTileSide * image.spec().width_tiles() + column);
        co_await core.noc_async_write_barrier();
      }
    }
    core.cb_pop_front(shard, 1);
  }
};

inline SliceCore slice_core(Program& program, const ImageBox& box, TensorPages& image, const TensorPages& sharded,
                            const Shard& shard, CircularBuffer& buffer) {
  const int64_t unit = sharded.spec().tiled() ? kTileSide : 1;
  return {program,
          box,
          image,
          Range{shard.rows.first * unit, shard.rows.count * unit}.clipped(box.pixels()),
          Range{shard.columns.first * unit, shard.columns.count * unit}.clipped(image.spec().padded_width()),
          buffer};
}

}  // namespace tensim::kernels
