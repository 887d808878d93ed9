// Rows of untilize, and those that are timed as one.

#include "kernels/layout/untilize/op.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

void read_untilize(Row& row) {
  row.keep_inputs(1);
  row.op.params = Untilize{.single_core = !row["use_multicore"].flag(true)};
}

}  // namespace

std::vector<RowReader> row_readers(const Untilize& /*op*/) {
  return {{{"Untilize", "UntilizeWithUnpadding"}, read_untilize},
          {{"UntilizeCodegen"}, read_untilize, "timed with the kernels of Untilize"},
          {{"TopkRoutePrep"}, read_untilize, "timed as an untilize"}};
}

}  // namespace tensim::runtime
