// Rows of ttnn.plus_one.

#include "kernels/eltwise/plus_one/op.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

std::vector<RowReader> row_readers(const kernels::PlusOne& /*op*/) {
  return {{{"PlusOne"}, read_plain<kernels::PlusOne>}};
}

}  // namespace tensim::runtime
