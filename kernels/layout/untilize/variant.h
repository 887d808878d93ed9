// Which of TTNN's device ops runs an untilize.
#pragma once

#include "kernels/layout/row_blocks.h"
#include "kernels/layout/untilize/op.h"

namespace tensim::kernels {

inline bool unpads(const Untilize& params, const OpTensors& op) {
  if (params.kernels == UntilizeKernels::Usual) return changes_padding(op);
  return params.kernels == UntilizeKernels::Unpadding;
}

}  // namespace tensim::kernels
