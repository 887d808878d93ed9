// Each chip takes its part of one sum.

#include "kernels/collectives/reduce_scatter/op.h"
#include "kernels/values/line_of_chips.h"

namespace tensim::kernels {

Line exchange(const ReduceScatter& params, const LineOfChips& line) {
  const Values total = line.sum();
  return line.each([&](int position) { return part_of(total, params.dim, position, line.size()); });
}

}  // namespace tensim::kernels
