// What ttir.expert_matmul and ttir.expert_sum take, and how the chips of a mesh share them.
#pragma once

#include "compiler/dialects/dialects.h"
#include "compiler/spmd/rule.h"

namespace tensim::compiler::experts {

LogicalResult verify(ttir::ExpertMatmulOp op);
LogicalResult verify(ttir::ExpertSumOp op);

void split(ttir::ExpertMatmulOp op, spmd::Rule& rule);
void split(ttir::ExpertSumOp op, spmd::Rule& rule);

// By mesh axis, the factor that a model without shardings splits. Both are kWhole for any other op.
std::array<int64_t, 2> shared_factors(Operation* op, MeshShape mesh);

// The function's sentence on the routing that its times assume.
inline constexpr StringRef kRoutingNote = "tensim.routing";

}  // namespace tensim::compiler::experts
