// Rows of gathers.

#include "kernels/indexing/gather/op.h"
#include "runtime/device_profile/row_parts.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

void read_codegen_gather(Row& row) {
  row.keep_inputs(2);
  row.op.params = Gather{kLastDim, /*codegen=*/true};
}

}  // namespace

std::vector<RowReader> row_readers(const Gather& /*op*/) {
  return {{{"Gather"}, read_along_last_dim<Gather, 2>}, {{"GatherCodegen"}, read_codegen_gather}};
}

}  // namespace tensim::runtime
