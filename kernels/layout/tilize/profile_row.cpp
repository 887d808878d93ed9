// Rows of tilize.

#include "kernels/layout/tilize/op.h"
#include "kernels/memory/to_memory/op.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

void read_tilize(Row& row) {
  row.keep_inputs(1);
  if (row.input().tiled()) {
    add_approximation(row.approximation, "a change of the tiles' size is timed as a copy");
    row.op.params = ToMemory{};
    return;
  }
  Tilize tilize{.single_core = !row["use_multicore"].flag(true) || row.ran_kernel("split_rows_singlecore"),
                .always_pads = row.ran_kernel("reader_unary_pad_dims"),
                .waits_for_each = row.ran_kernel("deprecated/tt_dnn")};
  if (row.ran_kernel("tilize_wh")) tilize.split = LayoutSplit::Squares;
  if (row.ran_kernel("split_rows")) tilize.split = LayoutSplit::Rows;
  row.op.params = tilize;
}

}  // namespace

std::vector<RowReader> row_readers(const Tilize& /*op*/) {
  return {{{"Tilize", "TilizeWithValPadding", "TilizeWithZeroPadding"}, read_tilize}};
}

}  // namespace tensim::runtime
