// One scan along both the height and the width of the image.

#include "kernels/core/passes.h"
#include "kernels/reduction/integral_image/op.h"
#include "kernels/reduction/scan.h"

namespace tensim::kernels {

// A core for each tile of channels, which also sums down the rows within each tile.
void build(const IntegralImage& /*params*/, Program& program) {
  program.set_compute(compute_for_formats(program.op()));
  launch_scan(program, program.grid(), {-3, -2}, sfpu_cost(program.board(), "cumsum"));
}

}  // namespace tensim::kernels
