// Rows of tilize, and those that are timed as one.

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

// It takes the whole tensor and the chosen indices, and gives values and indices in tiles.
void read_top_k_finish(Row& row) {
  row.op.inputs = {row.input(1)};
  row.op.outputs = {row.op.outputs.back()};
  row.output().shape = row.input().shape;
  row.output().padded_to.clear();
  row.op.params = Tilize{};
}

}  // namespace

std::vector<RowReader> row_readers(const Tilize& /*op*/) {
  return {{{"Tilize", "TilizeWithValPadding", "TilizeWithZeroPadding"}, read_tilize},
          {{"TopkRouteFinish"}, read_top_k_finish, "timed as a tilize of the indices"}};
}

}  // namespace tensim::runtime
