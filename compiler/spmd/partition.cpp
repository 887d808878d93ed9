// Puts a graph on its mesh: the one that it names, or the one that the user asks for.
#include <mlir/IR/Verifier.h>

#include "base/error.h"
#include "compiler/passes/constants.h"
#include "compiler/passes/passes.h"
#include "compiler/spmd/caches.h"
#include "compiler/spmd/rewrite.h"
#include "sim/board/mesh.h"

namespace tensim::compiler {
namespace {

// A graph may name a mesh, and do the same on all of it.
bool uses_mesh(FuncOp function) {
  const auto is_split = [&](BlockArgument argument) {
    return sharding_in(function.getArgAttr(argument.getArgNumber(), kSharding)).value_or(kReplicated) != kReplicated;
  };
  const auto is_split_result = [&](unsigned index) {
    return sharding_in(function.getResultAttr(index, kSharding)).value_or(kReplicated) != kReplicated;
  };
  return llvm::any_of(function.getArguments(), is_split) ||
         llvm::any_of(llvm::seq(function.getNumResults()), is_split_result) ||
         llvm::any_of(function.front(), [](Operation& op) {
           return op.getAttr("cluster_axis") || op.getAttr("sharding") || isa<ttir::CollectivePermuteOp>(op);
         });
}

LogicalResult check_marks(FuncOp function) {
  bool valid = true;
  const auto check = [&](Value value, Attribute mark, const std::string& what) {
    const auto fault = split_fault(shape_of(value), mesh_of(function), sharding_in(mark).value_or(kReplicated));
    if (fault) mlir::emitError(function.getLoc()) << what << ": " << *fault;
    valid &= !fault;
  };
  for (const BlockArgument argument : function.getArguments()) {
    const std::string name = name_of(argument);
    check(argument, function.getArgAttr(argument.getArgNumber(), kSharding),
          name.empty() ? "argument " + std::to_string(argument.getArgNumber()) : name);
  }
  for (auto [index, result] : llvm::enumerate(function.front().back().getOperands()))
    check(result, function.getResultAttr(index, kSharding), "result " + std::to_string(index));
  return success(valid);
}

// The batch leads the first input of two dimensions or more. Caches and masks follow it by propagation.
LogicalResult split_batch(FuncOp function) {
  const auto* input = llvm::find_if(function.getArguments(), [](BlockArgument argument) {
    return role_of(argument) == TensorRole::Input && rank_of(argument) > 1 && !argument.use_empty();
  });
  const MeshShape mesh = mesh_of(function);
  const int64_t batch = input != function.args_end() ? shape_of(*input)[0] : 1;
  if (batch % mesh.rows != 0) {
    return mlir::emitError(function.getLoc())
           << "the " << mesh.rows << " rows of the mesh share the batch, which is " << batch << ". A batch of "
           << round_up(batch, mesh.rows) << " would fit, or a mesh of "
           << to_string(MeshShape{std::gcd(static_cast<int>(batch), mesh.rows), mesh.columns});
  }
  function.setArgAttr(input->getArgNumber(), kSharding, sharding_attribute(function.getContext(), {0, -1}));
  return success();
}

}  // namespace

LogicalResult partition(FuncOp function, const Target& target) {
  const std::optional<MeshShape> asked = target.options.mesh;
  const bool has_own = uses_mesh(function);
  if (has_own && asked && *asked != mesh_of(function)) {
    return mlir::emitError(function.getLoc()) << "the model is sharded for a mesh of " << to_string(mesh_of(function))
                                              << ", so leave out the option for one of " << to_string(*asked);
  }
  const MeshShape mesh = has_own ? mesh_of(function) : asked.value_or(MeshShape());
  if (!has_own) function->removeAttr(kMesh);
  if (!has_own && mesh.chips() == 1) return success();
  try {
    const sim::MeshFit fit = sim::fit_mesh(target.board, mesh);
    const Dims fabric = {target.board.mesh.links, target.options.rings && fit.closed[0],
                         target.options.rings && fit.closed[1]};
    function->setAttr(kFabric, mlir::DenseI64ArrayAttr::get(function.getContext(), fabric));
  } catch (const Error& error) {
    return mlir::emitError(function.getLoc()) << error.what();
  }
  set_mesh(function, mesh);
  if (failed(check_marks(function)) || (!has_own && mesh.rows > 1 && failed(split_batch(function)))) return failure();

  const bool splits_weights = !has_own && mesh.columns > 1;
  spmd::Splits splits = spmd::propagate(function, splits_weights);
  if (splits_weights && splits.weights_split == 0) {
    return mlir::emitError(function.getLoc())
           << "the " << mesh.columns << " columns of the mesh share the weights of matmuls, "
           << "and the model has none that divide. A mesh of " << mesh.chips() << "x1 would share the batch instead";
  }
  const SmallVector<spmd::PagedOp> paged = spmd::paged_ops(function);
  spmd::rewrite(function, std::move(splits));
  spmd::renumber_pages(paged);
  return mlir::verify(function);
}

}  // namespace tensim::compiler
