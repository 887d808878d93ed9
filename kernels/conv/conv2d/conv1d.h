// ttnn.conv1d, which is the convolution of images of one row.
#pragma once

#include "kernels/core/signature.h"

namespace tensim::kernels {

Signature conv1d_signature();

}  // namespace tensim::kernels
