// The indices are taken to be spread evenly over the table.

#include "kernels/core/flushed_writes.h"
#include "kernels/core/passes.h"
#include "kernels/core/streams.h"
#include "kernels/indexing/embedding/op.h"
#include "kernels/indexing/scattered.h"

namespace tensim::kernels {
namespace {

constexpr int64_t kIndicesPerRead = 16;  // A row of a face.
constexpr Bytes kMostBuffered{int64_t{1} << 20};

struct LookUp {
  Program& program;
  int64_t chunk = 0;  // Of a row, in elements. TTNN cuts a row that is too long to buffer.

  void read_indices(DataMover& core, int64_t first, int64_t count) const {
    TensorPages& indices = program.input(Embedding::Indices);
    const TensorSpec& spec = indices.spec();
    const int64_t row = first / spec.dim(-1);
    const int64_t column = first % spec.dim(-1);
    const int64_t tile_row = row / spec.dim(-2) * spec.height_tiles() + row % spec.dim(-2) / kTileSide;
    if (spec.tiled()) {
      indices.read(core, tile_row * spec.width_tiles() + column / kTileSide);
    } else {
      indices.read(core, row, element_size(spec.dtype) * count, column);
    }
  }

  Kernel read_rows(DataMover& core, CircularBuffer& rows, Range indices) const {
    TensorPages& table = program.input(Embedding::Table);
    const TensorSpec& spec = program.op().input(Embedding::Indices);
    const int64_t length = spec.dim(-1);
    const int64_t per_read = spec.tiled() ? kTileSide : kIndicesPerRead;
    for (int64_t index = indices.first; index < indices.end(); ++index) {
      if (index == indices.first || index % length % per_read == 0) {
        read_indices(core, index, std::min(per_read, length - index % length));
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
    for (int64_t block = blocks.first; block < blocks.end(); ++block) {
      read_indices(core, block * kTileSide, kTileSide);
      co_await core.noc_async_read_barrier();
      for (int64_t column = 0; column < table.spec().width_tiles(); column += piece) {
        const int64_t tiles = std::min(piece, table.spec().width_tiles() - column);
        const Bytes size = element_size(table.spec().dtype) * (tiles * kTileSide);
        co_await core.cb_reserve_back(rows, tiles);
        for (int64_t i = 0; i < kTileSide; ++i) {
          table.read(core, scattered(block * kTileSide + i, table.spec().pages()), size, column * kTileSide);
        }
        co_await core.noc_async_read_barrier();
        core.cb_push_back(rows, tiles);
      }
    }
  }

  Kernel tilize(ComputeEngine& core, CircularBuffer& rows, CircularBuffer& tiles, int64_t blocks, int64_t piece) const {
    const int64_t width = program.op().input(Embedding::Table).width_tiles();
    for (int64_t block = 0; block < blocks; ++block) {
      for (int64_t column = 0; column < width; column += piece)
        co_await tilize_rows(core, {rows, tiles, 1, std::min(piece, width - column), program.dst_tiles()});
    }
  }
};

// The output's own shards, if they are whole rows. The kernels then put the result straight into them.
std::vector<Share> output_shares(TensorPages& output) {
  std::vector<Share> shares;
  if (!output.spec().in_l1_shards() || output.shards().across() > 1) return shares;
  for (const Shard& shard : output.shards().all()) shares.push_back({shard.core, shard.rows});
  return shares;
}

// Row-major indices are dealt out one by one, and tiled ones by rows of a face.
void look_up_rows(Program& program, const LookUp& plan, int64_t count) {
  TensorPages& output = program.output();
  const bool tiled = program.op().input(Embedding::Indices).tiled();
  const bool whole = plan.chunk == program.op().input(Embedding::Table).padded_width();
  std::vector<Share> shares = whole ? output_shares(output) : std::vector<Share>();
  const bool local = !shares.empty();
  const int64_t unit = tiled && !local ? kIndicesPerRead : 1;
  if (!local) shares = tiled ? split_with_cliff(ceil_div(count, unit), program.grid()) : program.deal(count);
  const Bytes page = round_up(plan.chunk_size(0), program.board().dram.alignment);
  const bool twice = shares[0].units.count * unit > 1 && page * 2 <= kMostBuffered;
  for (const auto& [core, share] : shares) {
    const Range indices = Range{share.first * unit, share.count * unit}.clipped(count);
    program.buffer(core, "indices", 1, tiled ? program.input(Embedding::Indices).page_size() : Bytes(256));
    CircularBuffer& rows =
        local ? program.output_shard(core, output, share.count) : program.buffer(core, "rows", twice ? 2 : 1, page);
    program.reader(core, &LookUp::read_rows, plan, rows, indices);
    if (!local) program.writer(core, &LookUp::write_chunks, plan, rows, indices);
  }
}

// Only short rows have their buffers doubled.
void look_up_tiles(Program& program, const LookUp& plan, int64_t count) {
  constexpr int64_t kPieceTiles = 64;
  TensorPages& output = program.output();
  const TensorSpec& table = program.op().input(Embedding::Table);
  const int64_t width = table.width_tiles();
  const int64_t piece = tile_size(table.dtype) * (2 * width) > kMostBuffered ? kPieceTiles : width;
  const int64_t depth = (piece > kPieceTiles ? 1 : 2) * piece;
  std::vector<Share> shares = output_shares(output);
  const bool local = !shares.empty();
  if (!local) shares = program.deal(ceil_div(count, kTileSide));
  for (const auto& [core, blocks] : shares) {
    program.buffer(core, "indices", 1, Bytes(4) * kTileSide);
    CircularBuffer& rows = program.buffer(core, "rows", depth, table.dtype);
    CircularBuffer& tiles = local ? program.output_shard(core, output, blocks.count * width)
                                  : program.buffer(core, "tiles", depth, output.spec().dtype);
    program.reader(core, &LookUp::read_blocks, plan, rows, blocks.clipped(ceil_div(count, kTileSide)), piece);
    program.compute(core, &LookUp::tilize, plan, rows, tiles, blocks.clipped(ceil_div(count, kTileSide)).count, piece);
    if (!local) program.writer(core, send_pages, Stream{output, {blocks.first * width, blocks.count * width}, tiles});
  }
}

}  // namespace

void build(const Embedding& /*params*/, Program& program) {
  program.set_compute({});
  const TensorSpec& table = program.input(Embedding::Table).spec();
  TensorPages& output = program.output();
  const int64_t count = program.input(Embedding::Indices).spec().volume();
  if (table.tiled() || count > output.spec().rows())
    throw Error("an embedding needs a row-major table, and an output row for each index");
  const Bytes element = element_size(table.dtype);
  const bool whole = element * table.padded_width() <= kMostBuffered;
  const auto& plan = program.keep(LookUp{program, whole ? table.padded_width() : kMostBuffered / (element * 2)});
  if (output.spec().tiled()) {
    look_up_tiles(program, plan, count);
  } else {
    look_up_rows(program, plan, count);
  }
}

}  // namespace tensim::kernels
