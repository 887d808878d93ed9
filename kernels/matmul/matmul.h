// The entry points of the matrix multiplications.
#pragma once

#include "kernels/common/expansion.h"
#include "kernels/common/program.h"

namespace tensim::kernels {

void expand(const Matmul& params, Expansion& expansion);
void build(const Matmul& params, Program& program);
Description describe(const Matmul& params, const OpSpec& op);

void build(const MinimalMatmul& params, Program& program);
Description describe(const MinimalMatmul& params, const OpSpec& op);

}  // namespace tensim::kernels
