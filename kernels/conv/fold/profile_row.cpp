// Rows of folds.

#include "kernels/conv/fold/folding.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

// Releases differ in the shape that they give the output, and not in its elements.
void read_fold(Row& row) {
  row.keep_inputs(1);
  const Fold fold{row["stride_h"].positive(1), row["stride_w"].positive(1)};
  const TensorSpec& image = row.input();
  if (fold.stride_h > image.volume() / fold.stride_w) throw Error("the strides are larger than the image");
  TensorSpec output = folded(fold, image);
  if (!image.sharded() || !image.memory.shard) output.memory = row.output().memory;
  row.output() = output;
  row.op.params = fold;
}

}  // namespace

std::vector<RowReader> row_readers(const Fold& /*op*/) { return {{{"Fold"}, read_fold}}; }

}  // namespace tensim::runtime
