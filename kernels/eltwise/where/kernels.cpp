// The SFPU selects between the branches.

#include "kernels/core/program.h"
#include "kernels/eltwise/elementwise.h"
#include "kernels/eltwise/where/op.h"

namespace tensim::kernels {

void build(const Where& params, Program& program) { launch_ternary(program, "binary_where", params.cores); }

}  // namespace tensim::kernels
