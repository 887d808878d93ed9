// A function's mesh, and how its tensors lie on it.
#pragma once

#include "compiler/dialects/tensors.h"
#include "kernels/values/mesh_values.h"

namespace tensim::compiler {

using kernels::kReplicated;
using kernels::Sharding;

// Of a function: its rows and columns of chips.
inline constexpr llvm::StringLiteral kMesh = "ttir.mesh";
// Of an argument or a result. One without it is left to the compiler.
inline constexpr llvm::StringLiteral kSharding = "ttir.sharding";
// Of a function, once it has a board: the links between neighbours, and for each axis whether it is used as a ring.
inline constexpr llvm::StringLiteral kFabric = "plan.fabric";

// That of the op's function, or of the function itself. One chip if it has none, or none that can be.
MeshShape mesh_of(Operation* op);
void set_mesh(FuncOp function, MeshShape mesh);
kernels::ChipGroup group_of(Operation* op, int64_t mesh_axis);

std::optional<Sharding> sharding_in(Attribute attribute);
Attribute sharding_attribute(MLIRContext* context, Sharding sharding);
using kernels::split_fault;

// The mesh axes along which these groups of chips lie, each in order. Unset if they do not follow the mesh.
std::optional<Dims> axes_of_groups(MeshShape mesh, DimsRef chips, int64_t group_size);
// The one axis along which each sender and its receiver lie.
std::optional<int> axis_of_pairs(MeshShape mesh, DimsRef pairs);

}  // namespace tensim::compiler
