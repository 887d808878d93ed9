#include "kernels/core/streams.h"

namespace tensim::kernels {

Kernel read_pages(DataMover& core, Stream stream) {
  for (int64_t first = stream.units.first; first < stream.units.end(); first += stream.block) {
    const Range block = Range{first, stream.block}.clipped(stream.units.end());
    co_await core.cb_reserve_back(stream.buffer, block.count);
    for (int64_t unit = first; unit < block.end(); ++unit) {
      core.spend(stream.step);
      stream.tensor.read(core, stream.page_of(unit));
    }
    co_await core.noc_async_read_barrier();
    core.cb_push_back(stream.buffer, block.count);
  }
}

Kernel write_pages(DataMover& core, Stream stream) {
  for (int64_t first = stream.units.first; first < stream.units.end(); first += stream.block) {
    const Range block = Range{first, stream.block}.clipped(stream.units.end());
    co_await core.cb_wait_front(stream.buffer, block.count);
    for (int64_t unit = first; unit < block.end(); ++unit) {
      core.spend(stream.step);
      stream.tensor.write(core, stream.page_of(unit));
    }
    co_await core.noc_async_write_barrier();
    core.cb_pop_front(stream.buffer, block.count);
  }
}

void TileMatrix::read(DataMover& core, Range row_range, Range column_range) const {
  const int64_t last_row = row_range.clipped(rows).end();
  const int64_t last_column = column_range.clipped(columns).end();
  for (int64_t row = row_range.first; row < last_row; ++row) {
    for (int64_t column = column_range.first; column < last_column; ++column) {
      tensor->read(core, base + (transposed ? column * rows + row : row * columns + column));
    }
  }
}

void TileMatrix::write(DataMover& core, Range row_range, Range column_range) const {
  const int64_t last_row = row_range.clipped(rows).end();
  const int64_t last_column = column_range.clipped(columns).end();
  for (int64_t row = row_range.first; row < last_row; ++row) {
    for (int64_t column = column_range.first; column < last_column; ++column) {
      tensor->write(core, base + row * columns + column);
    }
  }
}

void copy_pages(Program& program, TensorPages& input, const PageOf& page_of, Cycles step) {
  TensorPages& output = program.output();
  for (const auto& [core, pages] : program.deal(output.spec().pages())) {
    CircularBuffer& buffer = program.buffer(core, "pages", 2, input.page_size());
    program.reader(core, read_pages, Stream{input, pages, buffer, 1, page_of, step});
    program.writer(core, write_pages, Stream{output, pages, buffer});
  }
}

IndexMap::IndexMap(const std::vector<Axis>& outermost_first, int64_t base) : base_(base) {
  for (Axis next : std::vector(outermost_first.rbegin(), outermost_first.rend())) {
    if (next.size == 1) continue;
    if (next.wrap == 1) next.stride = 0;
    if (next.wrap == 1 || next.wrap >= next.size) next.wrap = 0;
    if (!axes_.empty() && next.wrap == 0 && axes_.back().wrap == 0 &&
        next.stride == axes_.back().stride * axes_.back().size) {
      axes_.back().size *= next.size;
    } else {
      axes_.push_back(next);
    }
  }
}

int64_t IndexMap::operator()(int64_t index) const {
  int64_t offset = base_;
  for (const Axis& axis : axes_) {
    int64_t position = index;
    if (&axis != &axes_.back()) {
      position = index % axis.size;
      index /= axis.size;
    }
    offset += (axis.wrap == 0 ? position : position % axis.wrap) * axis.stride;
  }
  return offset;
}

Shape page_shape(const TensorSpec& tensor, size_t rank) {
  Shape shape = with_rank(tensor.padded_shape(), rank);
  if (tensor.tiled()) shape[shape.size() - 2] /= kTileSide;
  shape.back() = tensor.tiled() ? tensor.width_tiles() : 1;
  return shape;
}

}  // namespace tensim::kernels
