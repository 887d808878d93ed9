// The indices are taken to be spread evenly over the table.

#include "kernels/core/passes.h"
#include "kernels/core/streams.h"
#include "kernels/indexing/embedding/op.h"
#include "kernels/indexing/scattered.h"

namespace tensim::kernels {
namespace {

constexpr int64_t kIndicesPerRead = 16;  // A row of a face.

struct LookUp {
  Program& program;
  int64_t chunk = 0;  // Of a row, in elements. TTNN cuts a row that L1 cannot hold twice.

  void read_indices(DataMover& core, int64_t first, int64_t count) const {
    TensorPages& indices = program.input(Embedding::Indices);
    const TensorSpec& spec = indices.spec();
    const int64_t row = first / spec.dim(-1);
    const int64_t column = first % spec.dim(-1);
    const int64_t tile_row = row / spec.dim(-2) * spec.height_tiles() + row % spec.dim(-2) / kTileSide;
    indices.read(core, spec.tiled() ? tile_row * spec.width_tiles() + column / kTileSide : row,
                 element_size(spec.dtype) * count, column);
  }

  Kernel read_rows(DataMover& core, CircularBuffer& rows, Range indices) const {
    TensorPages& table = program.input(Embedding::Table);
    for (int64_t index = indices.first; index < indices.end(); ++index) {
      if ((index - indices.first) % kIndicesPerRead == 0) {
        read_indices(core, index, std::min(kIndicesPerRead, indices.end() - index));
        co_await core.noc_async_read_barrier();
      }
      for (int64_t column = 0; column < table.spec().padded_width(); column += chunk) {
        co_await core.cb_reserve_back(rows, 1);
        table.read(core, scattered(index, table.spec().pages()), chunk_size(column), column);
        co_await core.noc_async_read_barrier();
        core.cb_push_back(rows, 1);
      }
    }
  }

  Kernel write_chunks(DataMover& core, CircularBuffer& rows, Range indices) const {
    for (int64_t index = indices.first; index < indices.end(); ++index) {
      for (int64_t column = 0; column < program.input(Embedding::Table).spec().padded_width(); column += chunk) {
        co_await core.cb_wait_front(rows, 1);
        program.output().write(core, index, chunk_size(column), column);
        co_await core.noc_async_write_barrier();
        core.cb_pop_front(rows, 1);
      }
    }
  }

  [[nodiscard]] Bytes chunk_size(int64_t column) const {
    const TensorSpec& table = program.input(Embedding::Table).spec();
    return element_size(table.dtype) * Range{column, chunk}.clipped(table.padded_width()).count;
  }

  // The fused form reads 32 rows under one barrier, and tilizes them.
  Kernel read_blocks(DataMover& core, CircularBuffer& rows, Range blocks, int64_t piece) const {
    TensorPages& table = program.input(Embedding::Table);
    const Bytes size = element_size(table.spec().dtype) * (piece * kTileSide);
    for (int64_t block = blocks.first; block < blocks.end(); ++block) {
      read_indices(core, block * kTileSide, kTileSide);
      co_await core.noc_async_read_barrier();
      for (int64_t column = 0; column < table.spec().width_tiles(); column += piece) {
        co_await core.cb_reserve_back(rows, piece);
        for (int64_t i = 0; i < kTileSide; ++i) {
          table.read(core, scattered(block * kTileSide + i, table.spec().pages()), size, column * kTileSide);
        }
        co_await core.noc_async_read_barrier();
        core.cb_push_back(rows, piece);
      }
    }
  }
};

}  // namespace

void build(const Embedding& /*params*/, Program& program) {
  program.set_compute({});
  const TensorSpec& table = program.input(Embedding::Table).spec();
  TensorPages& output = program.output();
  const int64_t count = program.input(Embedding::Indices).spec().volume();
  if (table.tiled() || count > output.spec().rows())
    throw Error("an embedding needs a row-major table, and an output row for each index");
  const int64_t widest = program.board().l1_free() / (element_size(table.dtype) * 2) / kTileSide * kTileSide;
  const auto& plan = program.keep(LookUp{program, std::min(table.padded_width(), std::max(widest, kTileSide))});
  if (!output.spec().tiled()) {
    for (const auto& [core, share] : split_work(ceil_div(count, kIndicesPerRead), program.grid())) {
      const Range indices = Range{share.first * kIndicesPerRead, share.count * kIndicesPerRead}.clipped(count);
      CircularBuffer& rows = program.buffer(core, "rows", 2, plan.chunk_size(0));
      program.reader(core, &LookUp::read_rows, plan, rows, indices);
      if (plan.chunk < table.padded_width()) {
        program.writer(core, &LookUp::write_chunks, plan, rows, indices);
      } else {
        program.writer(core, write_pages, Stream{output, indices, rows});
      }
    }
    return;
  }
  const int64_t width = table.width_tiles();
  const int64_t piece = largest_divisor(width, program.board().l1_free() / (tile_size(table.dtype) * 4));
  for (const auto& [core, blocks] : split_work(ceil_div(count, kTileSide), program.grid())) {
    CircularBuffer& rows = program.buffer(core, "rows", 2 * piece, table.dtype);
    CircularBuffer& tiles = program.buffer(core, "tiles", 2 * piece, output.spec().dtype);
    program.reader(core, &LookUp::read_blocks, plan, rows, blocks, piece);
    program.compute(core, tilize_rows,
                    LayoutPass{rows, tiles, blocks.count * width / piece, piece, program.dst_tiles()});
    program.writer(core, write_pages, Stream{output, {blocks.first * width, blocks.count * width}, tiles});
  }
}

}  // namespace tensim::kernels
