// Rows of cumulative sums and products.

#include "base/error.h"
#include "kernels/reduction/cum_sum/op.h"
#include "runtime/device_profile/release.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

void read_accumulation(Row& row) {
  row.keep_inputs(1);
  const bool product = row["op"].contains("CUMPROD");
  const int64_t given = row["dim"].integer(0);
  if (given < -kRowRank || given >= kRowRank) throw Error("the attribute dim is out of range");
  // A tensor of lower rank shows with leading ones, which nobody sums over.
  int dim = static_cast<int>(given < 0 ? given + kRowRank : given);
  if (dim == 0 && row.input().dim(0) == 1) dim = 1;
  row.op.params =
      CumSum{dim, product, !product && row.output().dtype == DataType::Float32 && ran_modelled_release(row)};
}

}  // namespace

std::vector<RowReader> row_readers(const CumSum& /*op*/) {
  return {{{"Accumulation", "CumSum", "MorehCumsum"}, read_accumulation}};
}

}  // namespace tensim::runtime
