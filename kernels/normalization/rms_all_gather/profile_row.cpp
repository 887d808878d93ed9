// A row of the fused norm is read as a LayerNorm, since it need not say between how many chips it works.

#include "kernels/normalization/rms_all_gather/op.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

std::vector<RowReader> row_readers(const kernels::RmsAllGather& /*op*/) { return {}; }

}  // namespace tensim::runtime
