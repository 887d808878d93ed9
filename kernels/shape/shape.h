// The entry points of the ops that rearrange elements.
#pragma once

#include "kernels/common/expansion.h"
#include "kernels/common/program.h"

namespace tensim::kernels {

void expand(const Reshape& params, Expansion& expansion);
void build(const Reshape& params, Program& program);
Description describe(const Reshape& params, const OpSpec& op);

void expand(const Permute& params, Expansion& expansion);
void build(const Permute& params, Program& program);
Description describe(const Permute& params, const OpSpec& op);

void expand(const Slice& params, Expansion& expansion);
void build(const Slice& params, Program& program);
Description describe(const Slice& params, const OpSpec& op);

void build(const Split& params, Program& program);
Description describe(const Split& params, const OpSpec& op);

void expand(const Concat& params, Expansion& expansion);
void build(const Concat& params, Program& program);
Description describe(const Concat& params, const OpSpec& op);

void expand(const Repeat& params, Expansion& expansion);
void build(const Repeat& params, Program& program);
Description describe(const Repeat& params, const OpSpec& op);

void expand(const Pad& params, Expansion& expansion);
void build(const Pad& params, Program& program);
Description describe(const Pad& params, const OpSpec& op);

}  // namespace tensim::kernels
