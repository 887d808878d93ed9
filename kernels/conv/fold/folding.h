// What TTNN launches to fold an image.
#pragma once

#include "kernels/conv/fold/op.h"
#include "kernels/conv/window.h"
#include "kernels/core/expansion.h"

namespace tensim::kernels {

TensorSpec folded(const Fold& params, const TensorSpec& image);

Window patches_of(const Fold& params, const TensorSpec& image);

// Pads the image as the window says, and folds it by the window's strides.
TensorSpec launch_fold(Expansion& expansion, TensorSpec image, const Window& window);

}  // namespace tensim::kernels
