#include "kernels/reduction/scan.h"

#include <algorithm>

#include "kernels/core/streams.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {

std::vector<ScanShare> stream_lines(Program& program, const std::vector<int>& dims) {
  TensorPages& input = program.input();
  if (!input.spec().tiled()) throw Error("a cumulative sum needs a tiled input");
  const Shape pages = page_shape(input.spec(), 4);
  const Shape strides = strides_of(pages);
  std::vector<IndexMap::Axis> axes;
  int64_t length = 1;
  for (const bool scanned : {false, true}) {
    for (int dim = 0; dim < std::ssize(pages); ++dim) {
      if ((std::ranges::count(dims, dim - std::ssize(pages)) > 0) != scanned) continue;
      axes.push_back({pages[dim], strides[dim]});
      if (scanned) length *= pages[dim];
    }
  }
  const int64_t steps = program.loop(length, 1, Nesting::Inner);
  const PageOf page_of = [map = IndexMap(axes), length, steps](int64_t tile) {
    return map(tile / steps * length + tile % steps);
  };
  std::vector<ScanShare> shares;
  for (const auto& [core, lines] : program.deal(input.spec().pages() / length)) {
    const Range tiles{lines.first * steps, lines.count * steps};
    CircularBuffer& in = program.buffer(core, "in", 4, input.spec().dtype);
    CircularBuffer& out = program.buffer(core, "out", 4, program.output().spec().dtype);
    program.reader(core, read_pages, Stream{input, tiles, in, 1, page_of});
    program.writer(core, write_pages, Stream{program.output(), tiles, out, 1, page_of});
    shares.push_back({core, in, out, lines.count, steps});
  }
  return shares;
}

}  // namespace tensim::kernels
