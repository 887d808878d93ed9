// Rows of repeats.

#include "kernels/shape/repeat/op.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

template <RepeatKernels Kernels>
void read_repeat(Row& row) {
  row.keep_inputs(1);
  row.op.params = Repeat{Kernels};
}

}  // namespace

std::vector<RowReader> row_readers(const Repeat& /*op*/) {
  return {{{"Repeat", "Expand", "BcastTo"}, read_plain<Repeat>},
          {{"RepeatCodegen"}, read_repeat<RepeatKernels::Generated>},
          {{"RepeatInterleaveCodegen"}, read_repeat<RepeatKernels::Interleaving>}};
}

}  // namespace tensim::runtime
