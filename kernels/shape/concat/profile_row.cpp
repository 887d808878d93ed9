// Rows of concatenations.

#include "kernels/shape/concat/op.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

// The attribute counts in the tensor's own rank, which the row does not give. The shapes tell.
void read_concat(Row& row) {
  int dim = kRowRank - 1;
  while (dim > 0 && row.input().dim(dim) == row.output().dim(dim)) --dim;
  row.op.params = Concat{dim};
}

}  // namespace

std::vector<RowReader> row_readers(const Concat& /*op*/) { return {{{"Concat"}, read_concat}}; }

}  // namespace tensim::runtime
