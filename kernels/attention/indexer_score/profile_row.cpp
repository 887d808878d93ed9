// No profile with a row of this op has been seen, so none is read.

#include "kernels/attention/indexer_score/op.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

std::vector<RowReader> row_readers(const kernels::IndexerScore& /*op*/) { return {}; }

}  // namespace tensim::runtime
