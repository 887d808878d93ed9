// The cost of a permute depends on what happens to the last two dimensions.

#include <algorithm>

#include "kernels/core/passes.h"
#include "kernels/core/shard_gather.h"
#include "kernels/core/streams.h"
#include "kernels/shape/permute/axes.h"
#include "kernels/shape/permute/op.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {
namespace {

// Finds the page that holds an element, from its index along each of the input's dimensions.
class PageFinder {
 public:
  PageFinder(const TensorSpec& tensor, const PermutedAxes& axes, bool is_output)
      : strides_(axes.rank), units_(axes.rank, 1) {
    const Shape strides = strides_of(page_shape(tensor, axes.rank));
    for (int place = 0; place < axes.rank; ++place) {
      const int dim = is_output ? axes.order[place] : place;
      strides_[dim] = place == axes.width && !tensor.tiled() ? 0 : strides[place];
      if (tensor.tiled() && place >= axes.height) units_[dim] = kTileSide;
    }
  }

  [[nodiscard]] int64_t page(const Shape& index) const {
    int64_t page = 0;
    for (size_t dim = 0; dim < index.size(); ++dim) page += offset(dim, index[dim]);
    return page;
  }
  [[nodiscard]] int64_t offset(size_t dim, int64_t position) const {
    return (units_[dim] == 1 ? position : position / kTileSide) * strides_[dim];
  }

 private:
  Shape strides_;
  Shape units_;
};

// Row-major blocks of 32 x 32 in, and out.
Kernel transpose_blocks(ComputeEngine& core, const Program& program, CircularBuffer& in, CircularBuffer& tile,
                        CircularBuffer& out, int64_t count) {
  for (int64_t block = 0; block < count; ++block) {
    co_await tilize_rows(core, {in, tile, 1, 1, program.dst_tiles()});
    co_await core.cb_wait_front(tile, 1);
    core.tile_regs_acquire();
    core.transpose_tiles(tile, 1);
    core.cb_pop_front(tile, 1);
    co_await core.cb_reserve_back(out, 1);
    core.pack_untilize_tiles(out, 1);
    core.cb_push_back(out, 1);
  }
}

// Works on blocks of 32 x 32: rows along input dimension `across`, columns along the input's width.
struct BlockPermute {
  Program& program;
  PermutedAxes axes;
  int across;
  PageFinder source;
  PageFinder target;

  [[nodiscard]] int64_t extent(int dim) const {
    return dim == across || dim == axes.width ? ceil_div(axes.from[dim], kTileSide) : axes.from[dim];
  }
  [[nodiscard]] int64_t blocks() const {
    int64_t count = 1;
    for (int dim = 0; dim < axes.rank; ++dim) count *= extent(dim);
    return count;
  }
  void corner_of(int64_t block, Shape& index) const {
    for (int dim = axes.rank - 1; dim >= 0; --dim) {
      index[dim] = block % extent(dim) * (dim == across || dim == axes.width ? kTileSide : 1);
      block /= extent(dim);
    }
  }
  [[nodiscard]] Range span(const Shape& corner, int dim) const {
    return Range{corner[dim], kTileSide}.clipped(axes.from[dim]);
  }

  // Moves the block's lines that follow each other along `dim`. In tiles each line lies in two faces.
  void move_lines(DataMover& core, bool writing, const Shape& corner, int dim, Range columns, Cycles step) const {
    TensorPages& tensor = writing ? program.output() : program.input();
    const PageFinder& finder = writing ? target : source;
    const Bytes element = element_size(tensor.spec().dtype);
    const int pieces = tensor.spec().tiled() ? 2 : 1;
    const int64_t base = finder.page(corner) - finder.offset(dim, corner[dim]);
    const Range lines = span(corner, dim);

    const Bytes size = tensor.spec().tiled() ? tensor.face_row_size() : element * columns.count;
    for (int64_t line = lines.first; line < lines.end(); ++line) {
      const int64_t page = base + finder.offset(dim, line);
      for (int piece = 0; piece < pieces; ++piece) {
        core.spend(step);
        writing ? tensor.write(core, page, size, columns.first) : tensor.read(core, page, size, columns.first);
      }
    }
  }

  // The width stays: whole tiles come in, and their rows go to different tiles.
  Kernel scatter_rows(DataMover& core, CircularBuffer& in, Range tiles, Range padded_tiles) const {
    const Cycles step = program.step("face_row");
    Shape corner(axes.rank);
    for (int64_t tile = tiles.first; tile < tiles.end(); ++tile) {
      corner_of(tile, corner);
      co_await core.cb_wait_front(in, 1);
      move_lines(core, true, corner, across, span(corner, axes.width), step);
      co_await core.noc_async_write_barrier();
      core.cb_pop_front(in, 1);
    }
    // Output tiles at the bottom edge are padded: a face at a time by the H-C transpose, else a line at a time.
    const bool by_faces = axes.swaps(axes.height - 1);
    TensorPages& output = program.output();
    const TensorSpec& spec = output.spec();
    const int64_t real = spec.dim(-2) % kTileSide;
    for (int64_t tile = padded_tiles.first; tile < padded_tiles.end(); ++tile) {
      const int64_t page =
          ((tile / spec.width_tiles() + 1) * spec.height_tiles() - 1) * spec.width_tiles() + tile % spec.width_tiles();
      for (const int64_t face_end : {kFaceSide, kFaceSide, kTileSide, kTileSide}) {
        const int64_t rows = std::clamp<int64_t>(face_end - real, 0, kFaceSide);
        const int64_t each = by_faces ? rows : 1;
        for (int64_t done = 0; done < rows; done += each) {
          output.write(core, page, output.face_row_size() * each);
        }
      }
      if (!by_faces) co_await core.noc_async_writes_flushed();
    }
    co_await core.noc_async_write_barrier();
  }

  // The width moves: lines are gathered into a block, which is transposed and sent out as lines again.
  Kernel gather(DataMover& core, CircularBuffer& in, Range share) const {
    const bool tiled = program.input().spec().tiled();
    const Cycles step = program.step(tiled ? "face_row" : "row_index");
    const Cycles padding_row = tiled ? program.step("permute_padding_row") : Cycles();
    Shape corner(axes.rank);
    for (int64_t block = share.first; block < share.end(); ++block) {
      corner_of(block, corner);
      co_await core.cb_reserve_back(in, 1);
      move_lines(core, false, corner, across, span(corner, axes.width), tiled ? step : Cycles());
      core.spend(padding_row * (kTileSide - span(corner, across).count) + (tiled ? Cycles() : step));
      co_await core.noc_async_read_barrier();
      core.cb_push_back(in, 1);
    }
  }

  Kernel scatter(DataMover& core, CircularBuffer& out, Range share) const {
    const Cycles step = program.step("face_row");
    Shape corner(axes.rank);
    for (int64_t block = share.first; block < share.end(); ++block) {
      corner_of(block, corner);
      co_await core.cb_wait_front(out, 1);
      move_lines(core, true, corner, axes.width, span(corner, across), step);
      co_await core.noc_async_write_barrier();
      core.cb_pop_front(out, 1);
    }
  }
};

// Its cores never settle into a pace that lasts, so it has no loop to skip ahead in.
void build_blocks(Program& program, const PermutedAxes& axes) {
  TensorPages& input = program.input();
  const TensorSpec& output = program.output().spec();
  const auto& plan = program.keep(BlockPermute{program, axes, axes.keeps_width() ? axes.height : axes.order[axes.width],
                                               PageFinder(input.spec(), axes, false), PageFinder(output, axes, true)});
  const std::vector<Share> shares = split_work(plan.blocks(), program.grid());
  const int64_t padded = output.dim(-2) % kTileSide != 0 ? output.batches() * output.width_tiles() : 0;
  const std::vector<Share> padding = split_work(padded, program.grid());

  for (size_t i = 0; i < (axes.keeps_width() ? std::max(shares.size(), padding.size()) : shares.size()); ++i) {
    const LogicalCore core = nth_core(static_cast<int64_t>(i), program.grid(), CoreOrder::DownColumns);
    const Range share = i < shares.size() ? shares[i].units : Range{};
    CircularBuffer& in = program.buffer(core, "in", 2, input.spec().dtype);
    if (axes.keeps_width()) {
      program.reader(core, read_pages, Stream{input, share, in});
      program.writer(core, &BlockPermute::scatter_rows, plan, in, share,
                     i < padding.size() ? padding[i].units : Range{});
      continue;
    }
    CircularBuffer& out = program.buffer(core, "out", 2, output.dtype);
    program.reader(core, &BlockPermute::gather, plan, in, share);
    program.compute(core, transpose_blocks, program, in, program.buffer(core, "tile", 2, output.dtype), out,
                    share.count);
    program.writer(core, &BlockPermute::scatter, plan, out, share);
  }
}

// Copies the rows of each matrix in a shard to or from the buffer, 32 at a time.
Kernel copy_bands(DataMover& core, Program& program, CircularBuffer& buffer, int64_t matrices, bool writing) {
  const TensorPages& tensor = writing ? program.output() : program.input();
  const int64_t height = tensor.spec().dim(-2);
  const int64_t blocks = ceil_div(tensor.spec().dim(-1), kTileSide);
  const Cycles issue = program.step("local_read");
  for (int64_t band = 0; band < matrices * ceil_div(height, kTileSide); ++band) {
    const Range rows = Range{band % ceil_div(height, kTileSide) * kTileSide, kTileSide}.clipped(height);
    co_await (writing ? core.cb_wait_front(buffer, blocks) : core.cb_reserve_back(buffer, blocks));
    core.noc_async_copy_local(rows.count, tensor.page_size(), issue);
    co_await core.noc_async_read_barrier();
    writing ? core.cb_pop_front(buffer, blocks) : core.cb_push_back(buffer, blocks);
  }
}

// Each core holds whole row-major matrices, and transposes them where they are.
void build_shard_transpose(Program& program) {
  const TensorSpec& input = program.input().spec();
  const auto [down, across] = std::pair(ceil_div(input.dim(-2), kTileSide), ceil_div(input.dim(-1), kTileSide));
  for (const auto& [core, rows, columns] : program.input().shards().all()) {
    const int64_t matrices = rows.count / input.dim(-2);
    CircularBuffer& in = program.buffer(core, "in", across, input.dtype);
    CircularBuffer& out = program.buffer(core, "out", 2 * down, input.dtype);
    program.reader(core, copy_bands, program, in, matrices, false);
    program.compute(core, transpose_blocks, program, in, program.buffer(core, "tile", 2, input.dtype), out,
                    matrices * down * across);
    program.writer(core, copy_bands, program, out, matrices, true);
    program.input().note(rows, columns);
    program.output().note({rows.first / input.dim(-2) * input.dim(-1), matrices * input.dim(-1)}, {0, input.dim(-2)});
  }
}

IndexMap reordered_pages(const TensorSpec& input, const PermutedAxes& axes) {
  const Shape pages = page_shape(input, axes.rank);
  const Shape strides = strides_of(pages);
  std::vector<IndexMap::Axis> reordered;
  reordered.reserve(axes.order.size());
  for (const int dim : axes.order) reordered.push_back({pages[dim], strides[dim]});
  return {reordered};
}

void build_tile_transpose(Program& program, const PermutedAxes& axes) {
  TensorPages& input = program.input();
  TensorPages& output = program.output();
  if (input.spec().in_l1_shards() && output.spec().in_l1_shards() &&
      input.shards().tiles() == output.shards().tiles()) {
    const int64_t tiles = input.shards().tiles();
    for (const Shard& shard : input.shards().all()) {
      const Pass pass{.op = TileOp::Transpose,
                      .a = &program.input_shard(shard.core, input, tiles),
                      .out = &program.output_shard(shard.core, output, tiles)};
      program.compute(shard.core, run_pass, pass, tiles, 1);
    }
    return;
  }
  const IndexMap page_of = reordered_pages(input.spec(), axes);
  for (const auto& [core, tiles] : split_work(input.spec().pages(), program.grid())) {
    CircularBuffer& in = program.buffer(core, "in", 2, input.spec().dtype);
    CircularBuffer& out = program.buffer(core, "out", 2, output.spec().dtype);
    Loop* const loop = program.loop(tiles.count);
    program.reader(core, read_pages, Stream{input, tiles, in, 1, page_of}.in(loop));
    program.compute(core, run_pass, Pass{.op = TileOp::Transpose, .a = &in, .out = &out, .loop = loop}, tiles.count, 1);
    program.writer(core, write_pages, Stream{output, tiles, out}.in(loop));
  }
}

}  // namespace

void build(const Permute& params, Program& program) {
  program.set_compute(compute_for_formats(program.op()));
  const TensorSpec& input = program.input().spec();
  const PermutedAxes axes(params, input);
  const Shape to = with_rank(program.output().spec().shape, axes.rank);
  for (int place = 0; place < axes.rank; ++place) {
    if (to[place] != axes.from[axes.order[place]]) {
      throw Error("permuting {} cannot give {}", to_string(input.shape), to_string(program.output().spec().shape));
    }
  }
  if (input.layout != program.output().spec().layout) throw Error("a permute cannot change the layout");
  if (axes.keeps_width() && moves_rows_between_shards(program.op())) {
    gather_rows(program, {reordered_pages(input, axes), {0, input.padded_width()}, true});
  } else if (axes.swaps(axes.height) && moves_rows_between_shards(program.op()) &&
             program.input().shards().height() % input.dim(-2) == 0) {
    build_shard_transpose(program);
  } else if (axes.keeps_width() && (!input.tiled() || axes.keeps_tiles())) {
    copy_pages(program, program.input(), reordered_pages(input, axes),
               input.tiled() ? Cycles() : program.step("row_index"));
  } else if (input.tiled() && axes.keeps_tiles()) {
    build_tile_transpose(program, axes);
  } else {
    build_blocks(program, axes);
  }
}

}  // namespace tensim::kernels
