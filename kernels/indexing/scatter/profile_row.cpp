// Rows of scatters.

#include "kernels/indexing/scatter/op.h"
#include "runtime/device_profile/row_parts.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

// Every way of combining takes about as long as a sum.
void read_scatter(Row& row) {
  const Attribute reduction = row["opt_reduction"];
  const bool combines = reduction && !reduction.contains("INVALID");
  row.keep_inputs(3);
  row.op.params = Scatter{kLastDim, combines ? std::optional(ReduceFunction::Sum) : std::nullopt};
}

}  // namespace

std::vector<RowReader> row_readers(const Scatter& /*op*/) { return {{{"Scatter"}, read_scatter}}; }

}  // namespace tensim::runtime
