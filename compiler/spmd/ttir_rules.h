// How the ops of dialects/ttir_ops.td split between chips.
#pragma once

#include "compiler/dialects/geometry.h"
#include "compiler/spmd/rule.h"

namespace tensim::compiler::spmd {

void split_dot_general(ttir::DotGeneralOp op, Rule& rule);
void split_gather(ttir::GatherOp op, Rule& rule);
void split_transpose(ttir::TransposeOp op, Rule& rule);

inline void split_convolution(const Convolution& convolution, Rule& rule) {
  rule.by_batch(convolution.input_order[0], convolution.output_order[0]);
}
inline void split_pool(const Pool& pool, Rule& rule) { rule.by_batch(pool.order[0], pool.order[0]); }

}  // namespace tensim::compiler::spmd
