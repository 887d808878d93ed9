#include "kernels/shape/permute/lines.h"

#include "kernels/core/passes.h"
#include "kernels/shape/page_streams.h"
#include "kernels/shape/permute/block_walk.h"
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

// Works on blocks of 32 x 32, which are written a line at a time. Both are dimensions of the input.
struct LinePermute {
  Program& program;
  PermutedAxes axes;
  int lines;    // A block's lines follow each other along this.
  int columns;  // It becomes the output's width.
  PageFinder source{program.input().spec(), axes, false};
  PageFinder target{program.output().spec(), axes, true};
  bool tiled = program.input().spec().tiled();
  // If the output's width was the input's width or height, the blocks are the input's tiles.
  bool takes_tiles = tiled && columns >= axes.height;

  [[nodiscard]] int64_t extent(int dim) const {
    return dim == lines || dim == columns ? ceil_div(axes.from[dim], kTileSide) : axes.from[dim];
  }
  [[nodiscard]] int64_t blocks() const {
    int64_t count = 1;
    for (int dim = 0; dim < axes.rank; ++dim) count *= extent(dim);
    return count;
  }
  [[nodiscard]] bool is_ragged(int dim) const { return axes.from[dim] > kTileSide && axes.from[dim] % kTileSide != 0; }
  [[nodiscard]] int64_t rows_per_word() const {
    const TensorPages& input = program.input();
    return tiled ? alignment_of(input.spec(), program.board()) / input.face_row_size() : 0;
  }

  // Blocks at an edge are smaller, and only some rows of a face are aligned, which gathers them much sooner.
  [[nodiscard]] std::vector<BlockWalk> walks(const std::vector<Share>& shares) const {
    const bool has_edge = is_ragged(lines) || is_ragged(columns);
    const int64_t plane = extent(lines) * extent(columns);
    const int across = takes_tiles ? lines : columns;
    int64_t run = extent(takes_tiles ? columns : lines);
    int64_t period = run * (is_ragged(across) ? period_unless_rare(extent(across)) : 1);
    if (!takes_tiles && rows_per_word() > 1 && axes.from[axes.height] > 1) {
      period = plane * std::min(rows_per_word(), axes.from[axes.height]);
      if (!has_edge) run = plane;
    }
    return walk_blocks(program, shares, period, run);
  }

  void corner_of(int64_t block, Shape& index) const {
    for (const int dim : {takes_tiles ? columns : lines, takes_tiles ? lines : columns}) {
      index[dim] = block % extent(dim) * kTileSide;
      block /= extent(dim);
    }
    for (int dim = axes.rank - 1; dim >= 0; --dim) {
      if (dim == lines || dim == columns) continue;
      index[dim] = block % extent(dim);
      block /= extent(dim);
    }
  }
  [[nodiscard]] Range span(const Shape& corner, int dim) const {
    return Range{corner[dim], kTileSide}.clipped(axes.from[dim]);
  }
  // In tiles, a line lies in two faces.
  [[nodiscard]] Bytes piece_size(const TensorPages& tensor, Range line) const {
    return tiled ? tensor.face_row_size() : element_size(tensor.spec().dtype) * line.count;
  }

  // A face's row that lies off the memory's alignment is read aside, waited for, and copied into place.
  Kernel gather(DataMover& core, CircularBuffer& in, BlockWalk walk) const {
    TensorPages& input = program.input();
    const sim::Board& board = program.board();
    const int64_t word = rows_per_word();
    const Cycles block_step = program.step("permute_block");
    const Cycles padding = tiled ? program.step("permute_padding_row") : Cycles();
    Shape corner(axes.rank);
    for (int64_t turn = 0; turn < walk.count; ++turn) {
      corner_of(walk.block(turn), corner);
      const Range rows = span(corner, columns);
      const Range line = span(corner, lines);
      const Bytes size = piece_size(input, line);
      const int64_t pieces = tiled ? ceil_div(line.count, kFaceSide) : 1;  // A face of padding is not read.
      const int64_t base = source.page(corner) - source.offset(columns, rows.first);
      core.spend(block_step);
      co_await core.cb_reserve_back(in, 1);
      for (int64_t row = rows.first; row < rows.end(); ++row) {
        for (int64_t piece = 0; piece < pieces; ++piece) {
          input.read(core, base + source.offset(columns, row), size, line.first);
          if (word < 2 || (corner[axes.height] + piece) % word == 0) continue;
          co_await core.noc_async_read_barrier();
          core.noc_async_copy_local(1, size, board.risc.write_issue);
          co_await core.noc_async_read_barrier();
        }
      }
      core.spend(padding * (kTileSide - rows.count));
      co_await core.noc_async_read_barrier();
      core.cb_push_back(in, 1);
    }
  }

  Kernel scatter(DataMover& core, CircularBuffer& out, BlockWalk walk, Range padded_tiles) const {
    TensorPages& output = program.output();
    const Cycles step = takes_tiles ? program.step("face_row") : Cycles();
    // The writer of an H-C transpose finds the place of each face's row, and that of a permute the whole line's.
    const bool by_faces = axes.swaps(axes.height - 1);
    const Cycles block_step = by_faces ? Cycles() : program.step("permute_block");
    // An H-C transpose finishes a face before it starts the next.
    const int64_t run = axes.rank == 4 && by_faces ? kFaceSide : 1;
    Shape corner(axes.rank);
    for (int64_t turn = 0; turn < walk.count; ++turn) {
      corner_of(walk.block(turn), corner);
      const Range rows = span(corner, lines);
      const Range line = span(corner, columns);
      const Bytes size = piece_size(output, line);
      const int64_t base = target.page(corner) - target.offset(lines, rows.first);
      core.spend(block_step);
      co_await core.cb_wait_front(out, 1);
      for (int64_t first = rows.first; first < rows.end(); first += run) {
        for (int64_t piece = 0; piece < (tiled ? 2 : 1); ++piece) {
          for (int64_t row = first; row < std::min(first + run, rows.end()); ++row) {
            if (by_faces || piece == 0) core.spend(step);
            output.write(core, base + target.offset(lines, row), size, line.first);
          }
        }
      }
      co_await core.noc_async_write_barrier();
      core.cb_pop_front(out, 1);
    }
    if (tiled && output.spec().dim(-2) % kTileSide != 0) co_await pad_lower_edge(core, padded_tiles);
  }

  // A face at a time in an H-C transpose, else a line at a time.
  Kernel pad_lower_edge(DataMover& core, Range tiles) const {
    const bool by_faces = axes.rank == 4 && axes.swaps(axes.height - 1);
    TensorPages& output = program.output();
    const TensorSpec& spec = output.spec();
    const int64_t real = spec.dim(-2) % kTileSide;
    const int64_t width = spec.width_tiles();
    for (int64_t tile = tiles.first; tile < tiles.end(); ++tile) {
      const int64_t page = ((tile / width + 1) * spec.height_tiles() - 1) * width + tile % width;
      co_await core.room_to_write();
      for (const int64_t face_end : {kFaceSide, kFaceSide, kTileSide, kTileSide}) {
        const int64_t rows = std::clamp<int64_t>(face_end - real, 0, kFaceSide);
        const int64_t each = by_faces ? rows : 1;
        for (int64_t done = 0; done < rows; done += each) output.write(core, page, output.face_row_size() * each);
      }
    }
    co_await core.noc_async_write_barrier();
  }
};

}  // namespace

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

void build_line_permute(Program& program, const PermutedAxes& axes) {
  TensorPages& input = program.input();
  const TensorSpec& output = program.output().spec();
  const auto& plan =
      program.keep(LinePermute{program, axes, axes.keeps_width() ? axes.height : axes.width, axes.order[axes.width]});
  const std::vector<Share> shares = split_work(plan.blocks(), program.grid());
  // Where tiles are transposed, TTNN counts those at the output's lower edge as if it were the right one.
  const int64_t edge = plan.tiled ? output.batches() * output.width_tiles() : 0;
  const bool transposes = plan.takes_tiles && !axes.keeps_width();
  const std::vector<Share> padding =
      split_work(transposes ? output.batches() * output.height_tiles() : edge, program.grid());
  const std::vector<BlockWalk> walks = plan.walks(shares);
  for (size_t i = 0; i < std::max(shares.size(), padding.size()); ++i) {
    const LogicalCore core = nth_core(static_cast<int64_t>(i), program.grid(), CoreOrder::DownColumns);
    const BlockWalk walk = i < walks.size() ? walks[i] : BlockWalk{};
    CircularBuffer& in = program.buffer(core, "in", 2, input.spec().dtype);
    CircularBuffer& out = axes.keeps_width() ? in : program.buffer(core, "out", 2, output.dtype);
    if (plan.takes_tiles) {
      const PageOf tile_of = [&plan, walk, corner = Shape(axes.rank)](int64_t turn) mutable {
        plan.corner_of(walk.block(turn), corner);
        return plan.source.page(corner);
      };
      program.reader(core, read_pages, Stream{input, {0, walk.count}, in, 1, tile_of});
      if (transposes)
        program.compute(core, run_pass, Pass{.op = TileOp::Transpose, .a = &in, .out = &out}, walk.count, 1);
    } else {
      program.reader(core, &LinePermute::gather, plan, in, walk);
      program.compute(core, transpose_blocks, program, in, program.buffer(core, "tile", 2, output.dtype), out,
                      walk.count);
    }
    if (plan.tiled && output.dim(-2) % kTileSide != 0) {
      const int64_t lines = axes.rank == 4 && axes.swaps(axes.height - 1) ? kFaceSide : 1;
      program.buffer(core, "padding", lines, program.output().face_row_size());
    }
    Range padded = i < padding.size() ? padding[i].units.clipped(edge) : Range{};
    if (i < walks.size())
      padded.count = (padded.count * walk.count + shares[i].units.count / 2) / shares[i].units.count;
    program.writer(core, &LinePermute::scatter, plan, out, walk, padded);
  }
}

}  // namespace tensim::kernels
