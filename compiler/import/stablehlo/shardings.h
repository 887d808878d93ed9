// Reads Shardy's meshes and shardings, as JAX writes them. Each throws a Refusal for what a board's mesh cannot do.
#pragma once

#include "compiler/dialects/mesh.h"
#include "compiler/import/stablehlo/source_op.h"

namespace tensim::compiler::stablehlo {

struct Layout {
  Sharding sharding = kReplicated;
  bool swapped = false;  // Both axes split one dimension, and axis 1 makes the larger parts.
};

// That of the file which holds the op. Axes of one device are left out, and a single axis becomes a row.
MeshShape file_mesh(Operation* op);

// Whether the file splits a tensor only in the older way, with GSPMD's mhlo.sharding, which is not read.
bool has_unread_shardings(FuncOp entry);

// From a #sdy.sharding, or each of a #sdy.sharding_per_value.
SmallVector<Layout> layouts_in(Operation* op, Attribute attribute);

}  // namespace tensim::compiler::stablehlo
