// The entry points of attention and the ops that split and join its heads.
#pragma once

#include "kernels/common/expansion.h"
#include "kernels/common/program.h"

namespace tensim::kernels {

void expand(const Sdpa& params, Expansion& expansion);
void build(const Sdpa& params, Program& program);
Description describe(const Sdpa& params, const OpSpec& op);

void build(const SdpaDecode& params, Program& program);
Description describe(const SdpaDecode& params, const OpSpec& op);

void expand(const CreateHeads& params, Expansion& expansion);
void build(const CreateHeads& params, Program& program);
Description describe(const CreateHeads& params, const OpSpec& op);

void expand(const ConcatHeads& params, Expansion& expansion);
void build(const ConcatHeads& params, Program& program);
Description describe(const ConcatHeads& params, const OpSpec& op);

void build(const RotaryEmbedding& params, Program& program);
Description describe(const RotaryEmbedding& params, const OpSpec& op);

}  // namespace tensim::kernels
