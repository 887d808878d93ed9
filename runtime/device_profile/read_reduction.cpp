// Rows of the reductions and scans.
#include "base/error.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {
namespace {

using namespace kernels;

constexpr int kLastDim = kRowRank - 1;

std::vector<int> shrunk_dims(Row& row) {
  std::vector<int> dims;
  for (int dim = 0; dim < kRowRank; ++dim) {
    if (row.output().dim(dim) < row.input().dim(dim)) dims.push_back(dim);
  }
  return dims.empty() ? std::vector{kLastDim} : dims;
}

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

void read_argmax(Row& row) {
  row.keep_inputs(1);
  row.assume_layout(Layout::RowMajor);
  row.op.params = ArgMax{row["dim"] ? std::optional(kLastDim) : std::nullopt};
}

void read_row_scan(Row& row) {
  read_argmax(row);
  row.op.params = ArgMax{kLastDim};
}

void read_accumulation(Row& row) {
  row.keep_inputs(1);
  if (row["op"].contains("CUMPROD")) row.approximation = "a cumulative product is timed as a sum";
  const int64_t given = row["dim"].integer(0);
  if (given < -kRowRank || given >= kRowRank) throw Error("the attribute dim is out of range");
  // A tensor of lower rank shows with leading ones, which nobody sums over.
  int dim = static_cast<int>(given < 0 ? given + kRowRank : given);
  if (dim == 0 && row.input().dim(0) == 1) dim = 1;
  row.op.params = CumSum{dim};
}

// TTNN moves the dimension to the end beforehand.
void read_top_k(Row& row) {
  row.keep_inputs(1);
  if (row.record.cores > 1) row.approximation = "it ran on several cores, and is timed with the kernels for one";
  row.op.params =
      TopK{kLastDim, row["k"].positive(row.output().dim(-1)), row.attributes.any({"largest", "descending"}).flag(true)};
}

}  // namespace

std::vector<RowReader> reduction_readers() {
  return {
      {{"Reduce"}, read_reduce},
      {{"WelfordReduce"}, read_reduce, "timed as a sum"},
      {{"FastReduceNC", "MorehSum"}, read_reduce_by_shape<ReduceFunction::Sum>},
      {{"MorehMean"}, read_reduce_by_shape<ReduceFunction::Mean>},
      {{"Prod", "ProdNc", "ProdAll", "Prod_op"}, read_reduce_by_shape<ReduceFunction::Product>},
      {{"ArgMax"}, read_argmax},
      {{"ArgMaxNC"}, read_reduce_by_shape<ReduceFunction::Max>, "timed as a maximum over the same dimension"},
      {{"TopkLargeIndices"}, read_row_scan, "timed as an argmax of each row"},
      {{"Accumulation", "CumSum", "MorehCumsum"}, read_accumulation},
      {{"IntImg"}, read_plain<IntegralImage>},
      {{"TopK", "Sort"}, read_top_k},
  };
}

}  // namespace tensim::runtime
