// The two kinds of rotary kernel.
#pragma once

#include "kernels/attention/rotary_embedding/op.h"
#include "kernels/core/program.h"

namespace tensim::kernels {

// Each tile goes through all of the passes before the next.
void rotate_tile_by_tile(const RotaryEmbedding& params, Program& program);
// Each pass takes a row of tiles. This is the Llama form, and the decode of the Hugging Face form.
void rotate_row_by_row(const RotaryEmbedding& params, Program& program);

}  // namespace tensim::kernels
