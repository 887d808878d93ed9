// Rows of concatenations.

#include "kernels/shape/concat/op.h"
#include "kernels/shape/outer_dimensions.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

// The attribute counts in the tensor's own rank, which the row does not give. The shapes tell.
void read_concat(Row& row) {
  int dim = kRowRank - 1;
  while (dim > 0 && row.input().dim(dim) == row.output().dim(dim)) --dim;
  // Parts that look like the whole were joined along a dimension that the row leaves out.
  if (row.op.inputs.size() > 1 && row.input().shape == row.output().shape) {
    for (TensorSpec& part : row.op.inputs) put_back_outer(part, {1});
    put_back_outer(row.output(), {std::ssize(row.op.inputs)});
  }
  row.op.params = Concat{dim};
}

}  // namespace

std::vector<RowReader> row_readers(const Concat& /*op*/) { return {{{"Concat"}, read_concat}}; }

}  // namespace tensim::runtime
