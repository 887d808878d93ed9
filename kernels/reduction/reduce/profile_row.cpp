// Rows of the reductions, and of the ops that are timed as one.

#include "kernels/reduction/reduce/op.h"
#include "runtime/device_profile/row_parts.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

void read_reduce(Row& row) {
  row.keep_inputs(1);
  const std::string_view math = row["math_op"].word();
  const std::string_view dim = row.attributes.any({"dim", "reduce_dim"}).word();
  Reduce reduce{.dims = shrunk_dims(row)};
  if (math == "AVG") reduce.function = ReduceFunction::Mean;
  if (math == "MAX") reduce.function = ReduceFunction::Max;
  if (math == "MIN" || row["negate"].flag()) reduce.function = ReduceFunction::Min;
  if (dim == "W") reduce.dims = {3};
  if (dim == "H") reduce.dims = {2};
  if (dim == "HW") reduce.dims = {2, 3};
  // The first generation of the file gives only padded sizes.
  for (const int reduced : reduce.dims) {
    if (row.output().dim(reduced) == kTileSide && row.output().tiled() && reduced >= 2) row.output().shape[reduced] = 1;
  }
  row.op.params = reduce;
}

template <ReduceFunction Function>
void read_reduce_by_shape(Row& row) {
  row.keep_inputs(1);
  row.op.params = Reduce{Function, shrunk_dims(row)};
}

// The first half of a norm over several chips: each chip's statistics.
void read_norm_statistics(Row& row) {
  row.keep_inputs(1);
  row.output().shape.back() = 1;
  row.output().padded_to.clear();
  row.op.params = Reduce{ReduceFunction::Mean, {kRowRank - 1}};
}

}  // namespace

std::vector<RowReader> row_readers(const Reduce& /*op*/) {
  return {
      {{"Reduce"}, read_reduce},
      {{"WelfordReduce"}, read_reduce, "timed as a sum"},
      {{"FastReduceNC", "MorehSum"}, read_reduce_by_shape<ReduceFunction::Sum>},
      {{"MorehMean"}, read_reduce_by_shape<ReduceFunction::Mean>},
      {{"Prod", "ProdNc", "ProdAll", "Prod_op"}, read_reduce_by_shape<ReduceFunction::Product>},
      {{"ArgMaxNC"}, read_reduce_by_shape<ReduceFunction::Max>, "timed as a maximum over the same dimension"},
      {{"LayerNormPreAllGather", "RMSNormPreAllGather", "FusedRMSNormPreAllGather", "PreAllGather"},
       read_norm_statistics,
       "timed as a mean of each row"},
  };
}

}  // namespace tensim::runtime
