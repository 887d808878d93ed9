// The entry points of convolution, pooling and the ops around them.
#pragma once

#include "kernels/common/expansion.h"
#include "kernels/common/program.h"

namespace tensim::kernels {

void expand(const Conv2d& params, Expansion& expansion);
void build(const Conv2d& params, Program& program);
Description describe(const Conv2d& params, const OpSpec& op);

void expand(const Pool2d& params, Expansion& expansion);
void build(const Pool2d& params, Program& program);
Description describe(const Pool2d& params, const OpSpec& op);

void build(const Halo& params, Program& program);
Description describe(const Halo& params, const OpSpec& op);

void build(const PaddedSlice& params, Program& program);
Description describe(const PaddedSlice& params, const OpSpec& op);

void build(const SliceWrite& params, Program& program);
Description describe(const SliceWrite& params, const OpSpec& op);

void expand(const Upsample& params, Expansion& expansion);
void build(const Upsample& params, Program& program);
Description describe(const Upsample& params, const OpSpec& op);

void build(const GridSample& params, Program& program);
Description describe(const GridSample& params, const OpSpec& op);

}  // namespace tensim::kernels
