#include "kernels/indexing/indexed_elements.h"

#include "kernels/core/streams.h"

namespace tensim::kernels {
namespace {

// A line is a row of tiles, or a row.
int64_t pages_per_line(const TensorSpec& tensor) { return tensor.tiled() ? tensor.width_tiles() : 1; }

// Each input's line comes in whole, and the output's goes out.
Kernel move_elements(DataMover& core, Program& program, Range lines, int64_t elements, int64_t indexed_lines) {
  const Cycles per_line = program.step("element_copy") * elements;
  for (int64_t line = lines.first; line < lines.end(); ++line) {
    for (size_t i = 0; i < program.op().inputs.size(); ++i) {
      TensorPages& input = program.input(i);
      const int64_t width = pages_per_line(input.spec());
      for (int64_t page = line * width; page < std::min((line + 1) * width, input.spec().pages()); ++page) {
        input.read(core, page);
        co_await core.noc_async_read_barrier();
      }
    }
    if (line < indexed_lines) core.spend(per_line);
    const int64_t width = pages_per_line(program.output().spec());
    for (int64_t page = line * width; page < (line + 1) * width; ++page) program.output().write(core, page);
    co_await core.noc_async_write_barrier();
  }
}

}  // namespace

void expect_indices_along(ShapeRef input, ShapeRef indices, int64_t dim) {
  const int along = axis_of(input, dim);
  bool fits = indices.size() == input.size();
  for (int other = 0; fits && other < std::ssize(input); ++other)
    fits = other == along || indices[other] <= input[other];
  if (!fits) throw Error("has indices of {}, which do not fit {}", to_string(indices), to_string(input));
}

void move_indexed_lines(Program& program, const TensorSpec& indices) {
  const TensorSpec& output = program.output().spec();
  const int64_t rows_per_line = output.tiled() ? kTileSide : 1;
  const int64_t elements = rows_per_line * indices.padded_width();
  const int64_t indexed_lines = ceil_div(indices.pages(), pages_per_line(indices));
  // Each tensor has a buffer for a line, or for a piece of a long one.
  constexpr int64_t kLongest = 128;
  const auto line_tiles = [&](const TensorSpec& tensor) {
    const Bytes line = element_size(tensor.dtype) * (rows_per_line * tensor.padded_width());
    return std::min(ceil_div(line.count, tile_size(DataType::BFloat16).count), kLongest);
  };
  int64_t tiles = line_tiles(output);
  for (const TensorSpec& input : program.op().inputs) tiles += line_tiles(input);
  for (const auto& [core, lines] : split_work(output.rows() / rows_per_line, program.grid())) {
    program.other_buffers(core, tiles);
    program.reader(core, move_elements, program, lines, elements, indexed_lines);
  }
}

}  // namespace tensim::kernels
