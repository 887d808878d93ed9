// Height shards are folded in place. Otherwise a core reads a patch of rows at a time, or untilizes whole rows of
// the image. Pixels that are not a multiple of L1's alignment are put side by side by the RISC itself.

#include "kernels/conv/fold/op.h"
#include "kernels/core/passes.h"
#include "kernels/core/streams.h"

namespace tensim::kernels {
namespace {

struct Folder {
  Program& program;
  Fold params;
  TensorPages& image = program.input();
  TensorPages& output = program.output();
  int64_t width = image.spec().dim(-2);
  int64_t patches_across = std::max<int64_t>(width / params.stride_w, 1);
  int64_t patch = params.stride_h * params.stride_w;
  Bytes pixel = element_size(output.spec().dtype) * image.spec().dim(-1);
  bool is_aligned = pixel.count % program.board().l1_alignment.count == 0;
  Cycles copy_pixel = program.step("element_copy") * image.spec().dim(-1);

  // The two RISCs take alternate patches.
  Kernel fold_shard(DataMover& core, const Shard& shard, Range patches) const {
    if (is_aligned) {
      core.noc_async_copy_local(patches.count * params.stride_h, pixel * params.stride_w, program.step("conv_read"));
    } else {
      core.spend(copy_pixel * (patches.count * patch));
    }
    co_await core.noc_async_read_barrier();
    output.note(patches, shard.columns);
  }

  Kernel read_patches(DataMover& core, CircularBuffer& buffer, Range patches) const {
    for (int64_t index = patches.first; index < patches.end(); ++index) {
      co_await core.cb_reserve_back(buffer, 1);
      const int64_t corner =
          index / patches_across * params.stride_h * width + index % patches_across * params.stride_w;
      for (int64_t tap = 0; tap < patch; ++tap) {
        co_await core.room_to_read();
        image.read(core, (corner + tap / params.stride_w * width + tap % params.stride_w) % image.spec().pages());
      }
      co_await core.noc_async_read_barrier();
      core.cb_push_back(buffer, 1);
    }
  }

  Kernel write_patches(DataMover& core, CircularBuffer& buffer, Range patches) const {
    for (int64_t index = patches.first; index < patches.end(); ++index) {
      co_await core.cb_wait_front(buffer, 1);
      if (!is_aligned) core.spend(copy_pixel * patch);
      output.write(core, index);
      co_await core.noc_async_write_barrier();
      core.cb_pop_front(buffer, 1);
    }
  }

  // A band is the rows of the image that make one row of the output. It is put together in L1, and then written.
  Kernel write_bands(DataMover& core, CircularBuffer& rows, Range bands) const {
    const int64_t tiles = image.spec().width_tiles();
    for (int64_t band = bands.first; band < bands.end(); ++band) {
      for (int64_t block = 0; block < params.stride_h * image.spec().height_tiles(); ++block) {
        co_await core.cb_wait_front(rows, tiles);
        const int64_t pixels = Range{block % image.spec().height_tiles() * kTileSide, kTileSide}.clipped(width).count;
        core.noc_async_copy_local(pixels, pixel, program.board().risc.write_issue);
        co_await core.noc_async_read_barrier();
        core.cb_pop_front(rows, tiles);
      }
      const Range pages = Range{band * patches_across, patches_across}.clipped(output.spec().pages());
      for (int64_t page = pages.first; page < pages.end(); ++page) {
        co_await core.room_to_write();
        output.write(core, page);
      }
      co_await core.noc_async_write_barrier();
    }
  }

  void fold_shards() {
    for (const Shard& shard : output.shards().all()) {
      program.reader(shard.core, &Folder::fold_shard, *this, shard, shard.rows.first_half());
      program.writer(shard.core, &Folder::fold_shard, *this, shard, shard.rows.second_half());
    }
    image.note_all_shards();
  }

  void fold_rows() {
    const int64_t all = output.spec().pages();
    const int64_t each = ceil_div(all, program.grid().cores());
    for (int64_t index = 0; index * each < all; ++index) {
      const LogicalCore core = nth_core(index, program.grid(), CoreOrder::AlongRows);
      const Range patches = program.loop(Range{index * each, each}.clipped(all));
      CircularBuffer& buffer =
          program.buffer(core, "patches", 2, round_up(pixel, program.board().dram.alignment) * patch);
      if (!is_aligned) program.buffer(core, "joined patch", 1, pixel * patch);
      program.reader(core, &Folder::read_patches, *this, buffer, patches);
      program.writer(core, &Folder::write_patches, *this, buffer, patches);
    }
  }

  void fold_tiles() {
    program.set_compute(compute_for_formats(program.op()));
    const int64_t tiles = image.spec().width_tiles();
    const int64_t blocks = params.stride_h * image.spec().height_tiles();
    if (image.spec().batches() % params.stride_h != 0) throw Error("the stride does not divide the image's height");
    for (const auto& [core, bands] : split_with_cliff(image.spec().batches() / params.stride_h, program.grid())) {
      CircularBuffer& in = program.buffer(core, "tiles", 2 * tiles, image.spec().dtype);
      CircularBuffer& rows = program.buffer(core, "rows", 2 * tiles, output.spec().dtype);
      program.buffer(core, "band", patches_across, pixel * patch);
      program.reader(core, read_pages,
                     Stream{image, {bands.first * blocks * tiles, bands.count * blocks * tiles}, in, tiles});
      program.compute(core, untilize_rows, LayoutPass{in, rows, bands.count * blocks, tiles, program.dst_tiles()});
      program.writer(core, &Folder::write_bands, *this, rows, bands);
    }
  }
};

}  // namespace

void build(const Fold& params, Program& program) {
  if (params.stride_h < 1 || params.stride_w < 1) throw Error("a fold's strides must be positive");
  const TensorSpec& image = program.input().spec();
  auto& folder = program.keep(Folder{program, params});
  if (image.tiled()) {
    folder.fold_tiles();
  } else if (image.in_l1_shards() && image.memory.layout == MemoryLayout::HeightSharded) {
    folder.fold_shards();
  } else {
    folder.fold_rows();
  }
}

}  // namespace tensim::kernels
