// The sizes and paddings that follow from a sliding window. It needs no MLIR, so that every front end can ask it.
#pragma once

#include "kernels/conv/window.h"

namespace tensim::compiler {

// The size of the result. It is 0 or less if no window fits.
int64_t window_count(const kernels::WindowAxis& axis, bool ceil_mode);

// The far padding that the last window needs, so that the same windows fit without ceil_mode.
int64_t covering_padding(const kernels::WindowAxis& axis, bool ceil_mode);

// The padding of both sides together that gives one window for each stride of the input: the mode SAME.
int64_t same_padding(const kernels::WindowAxis& axis);

// The size of a transposed convolution's result, from which the padding is cut, before any output padding.
int64_t transposed_size(const kernels::WindowAxis& axis);

}  // namespace tensim::compiler
