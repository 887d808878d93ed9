// The entry points of the elementwise ops.
#pragma once

#include "kernels/common/expansion.h"
#include "kernels/common/program.h"

namespace tensim::kernels {

void build(const Unary& params, Program& program);
Description describe(const Unary& params, const OpSpec& op);

void expand(const Binary& params, Expansion& expansion);
void build(const Binary& params, Program& program);
Description describe(const Binary& params, const OpSpec& op);

void expand(const Where& params, Expansion& expansion);
void build(const Where& params, Program& program);
Description describe(const Where& params, const OpSpec& op);

}  // namespace tensim::kernels
