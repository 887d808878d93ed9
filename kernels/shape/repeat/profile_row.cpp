// Rows of repeats.

#include "kernels/shape/repeat/op.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

std::vector<RowReader> row_readers(const Repeat& /*op*/) {
  return {{{"Repeat", "Expand", "BcastTo"}, read_plain<Repeat>},
          {{"RepeatCodegen", "RepeatInterleaveCodegen"}, read_plain<Repeat>, "timed with the kernels of Repeat"}};
}

}  // namespace tensim::runtime
