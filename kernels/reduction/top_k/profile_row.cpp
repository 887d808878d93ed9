// Rows of top-k and sort.

#include "kernels/reduction/top_k/op.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

// TTNN moves the dimension to the end beforehand.
void read_top_k(Row& row) {
  row.keep_inputs(1);
  if (row.record.cores > 1) row.approximation = "it ran on several cores, and is timed with the kernels for one";
  row.op.params = TopK{kRowRank - 1, row["k"].positive(row.output().dim(-1)),
                       row.attributes.any({"largest", "descending"}).flag(true)};
}

}  // namespace

std::vector<RowReader> row_readers(const TopK& /*op*/) { return {{{"TopK", "Sort"}, read_top_k}}; }

}  // namespace tensim::runtime
