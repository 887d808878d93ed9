// The entry points of the ops that read or write at positions given by a tensor.
#pragma once

#include "kernels/common/expansion.h"
#include "kernels/common/program.h"

namespace tensim::kernels {

void expand(const Embedding& params, Expansion& expansion);
void build(const Embedding& params, Program& program);
Description describe(const Embedding& params, const OpSpec& op);

void expand(const Gather& params, Expansion& expansion);
void build(const Gather& params, Program& program);
Description describe(const Gather& params, const OpSpec& op);

void expand(const Scatter& params, Expansion& expansion);
void build(const Scatter& params, Program& program);
Description describe(const Scatter& params, const OpSpec& op);

void expand(const UpdateCache& params, Expansion& expansion);
void build(const UpdateCache& params, Program& program);
Description describe(const UpdateCache& params, const OpSpec& op);

void build(const FillCache& params, Program& program);
Description describe(const FillCache& params, const OpSpec& op);

}  // namespace tensim::kernels
