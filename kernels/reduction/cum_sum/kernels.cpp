// A scan of whole tiles along one outer dimension.

#include "kernels/core/expansion.h"
#include "kernels/core/passes.h"
#include "kernels/reduction/cum_sum/op.h"
#include "kernels/reduction/scan.h"

namespace tensim::kernels {

void build(const CumSum& params, Program& program) {
  program.set_compute(compute_for_formats(program.op()));
  check_dim(program.input().spec(), params.dim);
  launch_scan(program, program.grid(), {params.dim - static_cast<int>(program.input().spec().shape.size())}, Cycles());
}

}  // namespace tensim::kernels
