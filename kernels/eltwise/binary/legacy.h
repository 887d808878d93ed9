// The op that binary_ng replaced. Only older device profiles hold it.
#pragma once

#include "kernels/eltwise/binary/op.h"
#include "kernels/eltwise/elementwise.h"

namespace tensim::kernels {

// The program must keep `plan`.
void launch_legacy_binary(Program& program, const Elementwise& plan);

}  // namespace tensim::kernels
