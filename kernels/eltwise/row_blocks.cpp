#include "kernels/eltwise/row_blocks.h"

namespace tensim::kernels {
namespace {

Kernel read_chunk(DataMover& core, const Program& program, const Operand& operand, Range rows, Range columns) {
  TensorPages& tensor = *operand.tensor;
  const Bytes element = element_size(tensor.spec().dtype);
  const int64_t words = ceil_div((element * columns.count).count, 4);
  const bool one_row = operand.spread == Spread::Row || operand.spread == Spread::Element;
  const bool one_column = operand.spread == Spread::Column || operand.spread == Spread::Element;
  for (int64_t row = rows.first; row < (one_row ? rows.first + 1 : rows.end()); ++row) {
    if (!one_column) {
      tensor.read(core, operand.page_of(row), element * columns.count, columns.first);
      continue;
    }
    tensor.read(core, operand.page_of(row), element);
    co_await core.noc_async_read_barrier();
    core.spend(program.step("l1_store") * words);
  }
  co_await core.noc_async_read_barrier();
  if (one_row) core.spend(program.step("broadcast_word") * (words * (rows.count - 1)));
}

}  // namespace

Range RowMajorBlocks::rows_of(int64_t unit) const {
  const int64_t block = unit / chunks();
  const int64_t in_matrix = ceil_div(height, rows);
  const Range own = Range{block % in_matrix * rows, rows}.clipped(height);
  return {block / in_matrix * height + own.first, own.count};
}

Kernel read_row_blocks(DataMover& core, const Program& program, std::vector<Operand> operands, RowStream stream) {
  core.spend(stream.setup);
  for (int64_t unit = stream.units.first; unit < stream.units.end(); ++unit) {
    for (const Operand& operand : operands) {
      co_await core.cb_reserve_back(*operand.buffer, 1);
      co_await read_chunk(core, program, operand, stream.blocks.rows_of(unit), stream.blocks.columns_of(unit));
      core.cb_push_back(*operand.buffer, 1);
    }
  }
}

Kernel write_row_blocks(DataMover& core, TensorPages& tensor, CircularBuffer& buffer, RowStream stream,
                        bool awaits_each) {
  core.spend(stream.setup);
  const Bytes element = element_size(tensor.spec().dtype);
  for (int64_t unit = stream.units.first; unit < stream.units.end(); ++unit) {
    const Range rows = stream.blocks.rows_of(unit);
    const Range columns = stream.blocks.columns_of(unit);
    co_await core.cb_wait_front(buffer, 1);
    for (int64_t row = rows.first; row < rows.end(); ++row)
      tensor.write(core, row, element * columns.count, columns.first);
    co_await (awaits_each ? core.noc_async_write_barrier() : core.noc_async_writes_flushed());
    core.cb_pop_front(buffer, 1);
  }
  if (!awaits_each) co_await core.noc_async_write_barrier();
}

}  // namespace tensim::kernels
