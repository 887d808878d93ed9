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
  if (reduce.dims.size() > 1 || reduce.dims[0] < 2) row.assume_layout(Layout::Tile);
  reduce.on_sfpu = row["use_sfpu_reduce"].flag() || is_integer(row.input().dtype);
  // The releases that print a scaler mode are taken to be those that batch.
  reduce.batches_reads = static_cast<bool>(row["scaler_mode"]);
  row.op.params = reduce;
}

void read_variance(Row& row) {
  row.assume_layout(Layout::Tile);
  read_reduce(row);
  row.op.as<Reduce>()->on_sfpu = true;
}

// One of size 1 leaves the shape as it was.
template <ReduceFunction Function>
void read_outer_reduce(Row& row) {
  row.keep_inputs(1);
  row.assume_layout(Layout::Tile);
  std::vector<int> dims = shrunk_dims(row);
  std::erase_if(dims, [](int dim) { return dim >= 2; });
  if (dims.empty()) dims = {row.input().dim(0) == 1 ? 0 : 1};
  row.op.params = Reduce{Function, dims};
}

// Its outputs are the parts of one sum, side by side.
void read_split_sum(Row& row) {
  row.op.outputs = {{row.input().shape, row.output().dtype, Layout::Tile, {row.output().memory.buffer}}};
  row.output().shape.at(row.input().dim(0) > 1 ? 0 : 1) = 1;
  read_outer_reduce<ReduceFunction::Sum>(row);
}

void read_whole_product(Row& row) {
  row.keep_inputs(1);
  row.assume_layout(Layout::Tile);
  row.op.params = Reduce{ReduceFunction::Product, {0, 1, 2, 3}};
}

template <ReduceFunction Function>
void read_reduce_by_shape(Row& row) {
  row.keep_inputs(1);
  row.assume_layout(Layout::Tile);
  row.op.params = Reduce{Function, shrunk_dims(row)};
}

}  // namespace

std::vector<RowReader> row_readers(const Reduce& /*op*/) {
  return {
      {{"Reduce"}, read_reduce},
      {{"WelfordReduce"}, read_variance, "timed as a sum on the SFPU"},
      {{"FastReduceNC"}, read_outer_reduce<ReduceFunction::Sum>},
      {{"DeepseekMoEFastReduceNC", "DeepseekMoEFastReduceNCFused"}, read_split_sum, "timed as a FastReduceNC"},
      {{"MorehSum"}, read_reduce_by_shape<ReduceFunction::Sum>},
      {{"MorehMean"}, read_reduce_by_shape<ReduceFunction::Mean>},
      {{"Prod", "ProdNc"}, read_outer_reduce<ReduceFunction::Product>},
      {{"ProdAll", "Prod_op"}, read_whole_product},
  };
}

}  // namespace tensim::runtime
