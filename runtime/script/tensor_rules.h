// Which tensors TTNN can make at all. The errors use the names of its Python API.
#pragma once

#include "kernels/core/tensor_spec.h"
#include "sim/board/board.h"

namespace tensim::runtime::script {

// Each throws an Error for a tensor that there cannot be.
void check_on_host(const kernels::TensorSpec& spec);
void check_on_device(const kernels::TensorSpec& spec, const sim::Board& board);

}  // namespace tensim::runtime::script
