// All chips share one joined tensor.

#include "kernels/collectives/all_gather/op.h"
#include "kernels/values/line_of_chips.h"

namespace tensim::kernels {

Line exchange(const AllGather& params, const LineOfChips& line) {
  return Line(line.size(), joined(line.input(), params.dim));
}

}  // namespace tensim::kernels
