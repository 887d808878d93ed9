// How a tilize or an untilize deals an interleaved tensor out to cores.
#pragma once

#include "kernels/core/tensor_spec.h"

namespace tensim::kernels {

// Usual is TTNN's choice for the tensors. A profile's row names the one that ran, which also depends on the free L1.
BOOST_DEFINE_FIXED_ENUM_CLASS(LayoutSplit, uint8_t, Usual, Rows, Squares, Columns)

}  // namespace tensim::kernels
