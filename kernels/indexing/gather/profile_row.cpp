// Rows of gathers.

#include "kernels/indexing/gather/op.h"
#include "runtime/device_profile/row_parts.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

std::vector<RowReader> row_readers(const Gather& /*op*/) {
  return {{{"Gather"}, read_along_last_dim<Gather, 2>},
          {{"GatherCodegen"}, read_along_last_dim<Gather, 2>, "timed with the kernels of Gather"}};
}

}  // namespace tensim::runtime
