// A split copies whole tiles.

#include "kernels/core/streams.h"
#include "kernels/shape/split/op.h"

namespace tensim::kernels {

// Rows of tiles go to the grid's columns, and each output to its own cores within a column.
void build(const Split& /*params*/, Program& program) {
  TensorPages& input = program.input();
  const auto parts = static_cast<int>(program.op().outputs.size());
  const int64_t rows = input.spec().rows() / kTileSide;
  const int64_t width = program.output().spec().width_tiles();
  if (!input.spec().tiled() || width * parts != input.spec().width_tiles() || parts > program.grid().y) {
    throw Error("cannot split {} into {} equal parts of whole tiles", to_string(input.spec().shape), parts);
  }
  const auto down = static_cast<int>(largest_divisor(rows, program.grid().x));
  const auto across = static_cast<int>(largest_divisor(width, program.grid().y / parts));
  const std::vector<IndexMap::Axis> written = {{rows / down, width}, {width / across, 1}};
  const std::vector<IndexMap::Axis> read = {{rows / down, width * parts}, {width / across, 1}};
  const Range tiles{0, program.loop(rows / down * (width / across))};
  for (int i = 0; i < down * across * parts; ++i) {
    const LogicalCore core = nth_core(i, {down, across * parts}, CoreOrder::DownColumns);
    const int part = core.y / across;
    const int64_t row = core.x * (rows / down);
    const int64_t column = core.y % across * (width / across);
    CircularBuffer& buffer = program.buffer(core, "tiles", 2, input.spec().dtype);
    program.reader(core, read_pages,
                   Stream{input, tiles, buffer, 1, IndexMap(read, (row * parts + part) * width + column)});
    program.writer(core, write_pages,
                   Stream{program.output(part), tiles, buffer, 1, IndexMap(written, row * width + column)});
  }
}

}  // namespace tensim::kernels
