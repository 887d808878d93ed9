// Rows of sampling. Its other inputs hold a number for each user.

#include "kernels/reduction/sampling/op.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

// Nothing in the row tells of its release, so it is taken for the modelled one.
void read_sampling(Row& row) {
  row.keep_inputs(2);
  row.op.params = Sampling{.copies_index_rows = true};
}

}  // namespace

std::vector<RowReader> row_readers(const Sampling& /*op*/) { return {{{"Sampling"}, read_sampling}}; }

}  // namespace tensim::runtime
