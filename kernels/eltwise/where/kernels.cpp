// The SFPU selects between the branches, after it has filled those that are scalars in Dst.

#include "kernels/core/program.h"
#include "kernels/eltwise/elementwise.h"
#include "kernels/eltwise/where/op.h"

namespace tensim::kernels {

void build(const Where& /*params*/, Program& program) {
  const sim::Board& board = program.board();
  const int64_t scalars = std::max<int64_t>(3 - std::ssize(program.op().inputs), 0);
  const Elementwise plan{.sfpu = sfpu_cost(board, "binary_where") + sfpu_cost(board, "fill") * scalars,
                         .compute_spreads_rows = scalars == 0 && compute_can_spread(program.op())};
  launch_elementwise(program, program.keep(plan));
}

}  // namespace tensim::kernels
