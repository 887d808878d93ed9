// The entry points of the reductions and scans.
#pragma once

#include "kernels/common/expansion.h"
#include "kernels/common/program.h"

namespace tensim::kernels {

void expand(const Reduce& params, Expansion& expansion);
void build(const Reduce& params, Program& program);
Description describe(const Reduce& params, const OpSpec& op);

void expand(const ArgMax& params, Expansion& expansion);
void build(const ArgMax& params, Program& program);
Description describe(const ArgMax& params, const OpSpec& op);

void expand(const CumSum& params, Expansion& expansion);
void build(const CumSum& params, Program& program);
Description describe(const CumSum& params, const OpSpec& op);

void build(const IntegralImage& params, Program& program);
Description describe(const IntegralImage& params, const OpSpec& op);

void expand(const TopK& params, Expansion& expansion);
void build(const TopK& params, Program& program);
Description describe(const TopK& params, const OpSpec& op);

}  // namespace tensim::kernels
