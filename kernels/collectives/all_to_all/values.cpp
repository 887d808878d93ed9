// Each chip joins its part of every chip's tensor.

#include "kernels/collectives/all_to_all/op.h"
#include "kernels/values/line_of_chips.h"

namespace tensim::kernels {

Line exchange(const AllToAll& params, const LineOfChips& line) {
  return line.each([&](int to) {
    return joined(line.each([&](int from) { return part_of(line.input()[from], params.split_dim, to, line.size()); }),
                  params.concat_dim);
  });
}

}  // namespace tensim::kernels
