// The entry points of softmax and the norms.
#pragma once

#include "kernels/common/expansion.h"
#include "kernels/common/program.h"

namespace tensim::kernels {

void expand(const Softmax& params, Expansion& expansion);
void build(const Softmax& params, Program& program);
Description describe(const Softmax& params, const OpSpec& op);

void build(const LayerNorm& params, Program& program);
Description describe(const LayerNorm& params, const OpSpec& op);

void build(const GroupNorm& params, Program& program);
Description describe(const GroupNorm& params, const OpSpec& op);

void build(const BatchNorm& params, Program& program);
Description describe(const BatchNorm& params, const OpSpec& op);

}  // namespace tensim::kernels
