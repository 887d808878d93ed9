// The rows of a where are those of the ternary op, whose folder reads them.

#include "kernels/eltwise/where/op.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

std::vector<RowReader> row_readers(const kernels::Where& /*op*/) { return {}; }

}  // namespace tensim::runtime
