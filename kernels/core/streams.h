// The readers and writers that many ops share: pages in, pages out.
#pragma once

#include "kernels/core/program.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {

// The page of a tensor that holds the n-th unit of work.
using PageOf = std::function<int64_t(int64_t unit)>;
inline int64_t same_page(int64_t unit) { return unit; }

struct Stream {
  TensorPages& tensor;
  Range units;
  CircularBuffer& buffer;
  int64_t block = 1;  // Pages to a barrier. With one, a core moves a page for each round trip.
  PageOf page_of = same_page;
  Cycles step{};  // Software for each page, beyond its address.
};

Kernel read_pages(DataMover& core, Stream stream);
Kernel write_pages(DataMover& core, Stream stream);

// Tiles between barriers, so that all cores together keep about the same number of bytes in flight.
inline int64_t barrier_threshold(Bytes tile, int64_t cores) {
  return std::max<int64_t>(512 / cores * 1152 / tile.count, 1);
}

// Rows between barriers, to keep a few kilobytes in flight.
inline int64_t rows_per_barrier(Bytes row) { return std::clamp<int64_t>(Bytes(4096) / row, 1, kTileSide); }

// Reads a rectangle of tiles, less what lies beyond `rows` x `columns`. `base` is the matrix's first page.
struct TileMatrix {
  TensorPages* tensor = nullptr;
  int64_t base = 0;
  int64_t rows = 0;
  int64_t columns = 0;
  bool transposed = false;  // Stored as columns x rows.

  void read(DataMover& core, Range row_range, Range column_range) const;
  void write(DataMover& core, Range row_range, Range column_range) const;
};

// Copies pages through a two-page buffer on every core: output page n is `input` page `page_of(n)`.
void copy_pages(Program& program, TensorPages& input, const PageOf& page_of, Cycles step = {});

// Maps an index into `shape` to the offset sum(index[d] % wrap[d] * strides[d]).
class IndexMap {
 public:
  struct Axis {
    int64_t size = 1;
    int64_t stride = 0;
    int64_t wrap = 0;  // 0: never.
  };

  IndexMap(const std::vector<Axis>& outermost_first, int64_t base = 0);
  int64_t operator()(int64_t index) const;

 private:
  std::vector<Axis> axes_;  // Innermost first, with runs merged.
  int64_t base_;
};

// The tensor's extent in pages: [..., Ht, Wt] if tiled, else [..., H, 1]. Leading ones bring it up to `rank`.
Shape page_shape(const TensorSpec& tensor, size_t rank = 0);

}  // namespace tensim::kernels
