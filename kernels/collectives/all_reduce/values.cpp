// All chips share one sum.

#include "kernels/collectives/all_reduce/op.h"
#include "kernels/values/line_of_chips.h"

namespace tensim::kernels {

Line exchange(const AllReduce& /*params*/, const LineOfChips& line) { return Line(line.size(), line.sum()); }

}  // namespace tensim::kernels
