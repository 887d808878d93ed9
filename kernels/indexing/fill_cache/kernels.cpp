// Whole tiles are copied into the cache.

#include "kernels/core/streams.h"
#include "kernels/indexing/caches.h"
#include "kernels/indexing/fill_cache/op.h"

namespace tensim::kernels {

// Rows of tiles are dealt out to the cores.
void build(const FillCache& /*params*/, Program& program) {
  const TensorSpec& cache = program.input().spec();
  TensorPages& update = program.input(FillCache::Update);
  check_cache(cache, update.spec());
  const int64_t width = cache.width_tiles();
  const int64_t head_pages = cache.height_tiles() * width;
  // A paged cache's blocks are shorter than the update, which then runs on into the next.
  const int64_t stride = std::max(head_pages, update.spec().height_tiles() * width);
  const IndexMap offset({{update.spec().batches(), stride}, {update.spec().height_tiles() * width, 1}});
  if (update.spec().batches() * stride > cache.pages())
    throw Error("cannot write {} into a cache of {}", to_string(update.spec().shape), to_string(cache.shape));
  const PageOf page_of = offset;
  for (const auto& [core, rows] : split_work(update.spec().rows() / kTileSide, program.grid(), CoreOrder::AlongRows)) {
    const Range tiles{rows.first * width, rows.count * width};
    CircularBuffer& buffer = program.buffer(core, "tiles", 2, update.spec().dtype);
    program.reader(core, read_pages, Stream{update, tiles, buffer});
    program.writer(core, write_pages, Stream{program.output(), tiles, buffer, 1, page_of});
  }
}

}  // namespace tensim::kernels
