// The kernels are those of a where, with another function on the SFPU.

#include "kernels/core/program.h"
#include "kernels/eltwise/elementwise.h"
#include "kernels/eltwise/ternary/op.h"

namespace tensim::kernels {

void build(const Ternary& params, Program& program) {
  launch_ternary(program, "ternary_" + to_string(params.function), params.cores);
}

}  // namespace tensim::kernels
