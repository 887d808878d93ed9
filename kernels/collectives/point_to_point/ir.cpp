// Transfers between pairs of chips in the IR.

#include "compiler/dialects/op_support.h"
#include "kernels/collectives/point_to_point/op.h"

namespace tensim::compiler {
namespace {

LogicalResult verify_pairs(Operation* op, DimsRef pairs) {
  if (axis_of_pairs(mesh_of(op), pairs)) return verify_exchange(op, 0, std::nullopt, std::nullopt);
  return op->emitOpError() << "needs pairs of chips that all lie along the rows of the " << to_string(mesh_of(op))
                           << " mesh, or all along its columns";
}

kernels::Call point_to_point_call(plan::CollectivePermuteOp op) {
  const DimsRef pairs = op.getSourceTargetPairs();
  kernels::PointToPoint params{group_of(op, *axis_of_pairs(mesh_of(op), pairs))};
  for (size_t place = 0; place < pairs.size(); ++place)
    (place % 2 == 0 ? params.senders : params.receivers).push_back(static_cast<int>(pairs[place]));
  return call_of(op, params);
}

}  // namespace

}  // namespace tensim::compiler
