// Moves a box of an interleaved image into shards, and back.
#include "kernels/common/passes.h"
#include "kernels/common/streams.h"
#include "kernels/conv/conv.h"

namespace tensim::kernels {
namespace {

// The box's pixels, in order, as places in the image.
class Box {
 public:
  Box(const Shape& begins, const Shape& ends, const TensorSpec& image)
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
  const Box& box;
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
              : image.read(core, box.row_of(pixel), pixel_size(), channels.first);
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
  // is narrower than the tiles.
  Kernel pick_pixels(DataMover& core, CircularBuffer& rows) const {
    const int64_t width = tile_columns().count;
    const bool narrower = program.output().shards().width() != width * kTileSide;
    const Bytes size = element_size(program.output().spec().dtype) * program.output().shards().width();
    for (const Range row : box.tile_rows(pixels)) {
      co_await core.cb_wait_front(rows, width);
      core.noc_async_copy_local(narrower ? row.count : 1, size * (narrower ? 1 : row.count),
                                program.step("padded_slice_copy"));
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

SliceCore slice_core(Program& program, const Box& box, TensorPages& image, const TensorPages& sharded,
                     const Shard& shard, CircularBuffer& buffer) {
  const int64_t unit = sharded.spec().tiled() ? kTileSide : 1;
  return {program,
          box,
          image,
          Range{shard.rows.first * unit, shard.rows.count * unit}.clipped(box.pixels()),
          Range{shard.columns.first * unit, shard.columns.count * unit}.clipped(image.spec().padded_width()),
          buffer};
}

}  // namespace

void build(const PaddedSlice& params, Program& program) {
  program.set_compute(compute_for_formats(program.op()));
  TensorPages& image = program.input();
  TensorPages& output = program.output();
  const auto& box = program.keep(Box(params.begins, params.ends, image.spec()));
  for (const Shard& shard : output.shards().all()) {
    const auto& plan =
        program.keep(slice_core(program, box, image, output, shard, program.output_shard(shard.core, output, 1)));
    if (!image.spec().tiled() || plan.channels.count == 0) {
      program.reader(shard.core, &SliceCore::move_rows, plan, false);
      continue;
    }
    const int64_t width = plan.tile_columns().count;
    CircularBuffer& tiles = program.buffer(shard.core, "tiles", 2 * width, image.spec().dtype);
    CircularBuffer& rows = program.buffer(shard.core, "rows", 2 * width, output.spec().dtype);
    program.reader(shard.core, &SliceCore::read_tiles, plan, tiles);
    program.compute(shard.core, untilize_rows,
                    LayoutPass{tiles, rows, std::ssize(box.tile_rows(plan.pixels)), width, program.dst_tiles()});
    program.writer(shard.core, &SliceCore::pick_pixels, plan, rows);
  }
}

void build(const SliceWrite& params, Program& program) {
  TensorPages& input = program.input();
  TensorPages& image = program.output();
  const auto& box = program.keep(Box(params.begins, params.ends, image.spec()));
  for (const Shard& shard : input.shards().all()) {
    const auto& plan =
        program.keep(slice_core(program, box, image, input, shard, program.input_shard(shard.core, input, 1)));
    if (image.spec().tiled()) {
      program.writer(shard.core, &SliceCore::write_tiles, plan);
    } else {
      program.writer(shard.core, &SliceCore::move_rows, plan, true);
    }
  }
}

Description describe(const PaddedSlice& /*params*/, const OpSpec& /*op*/) {
  return {"PaddedSlice", "", CheckedOn::Blackhole};
}
Description describe(const SliceWrite& /*params*/, const OpSpec& /*op*/) {
  return {"SliceWrite", "", CheckedOn::Blackhole};
}

}  // namespace tensim::kernels
