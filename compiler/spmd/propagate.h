// Decides how every op is split between chips, from the shardings that the graph gives.
//
// One pass forwards lets each op follow its operands. One pass backwards then splits what all of its users want split.
#pragma once

#include "compiler/dialects/mesh.h"
#include "compiler/spmd/factors.h"

namespace tensim::compiler::spmd {

struct OpSplit {
  SmallVector<std::optional<Sharding>> operands;  // As it needs them. Unset: as they come.
  SmallVector<Sharding> results;                  // As it makes them.
  std::array<bool, 2> partial{};                  // By mesh axis: each chip has only a part of a sum.
  std::optional<int> ring_axis;
};

struct Splits {
  llvm::DenseMap<Operation*, OpSplit> ops;
  llvm::DenseMap<Value, Sharding> values;  // As their users get them.
  int64_t weights_split = 0;
};

// With `splits_weights`, a product whose input is whole along the mesh's rows has its weights split by column.
// The next product then finds its input split, and has its own split by row.
Splits propagate(FuncOp function, bool splits_weights);

}  // namespace tensim::compiler::spmd
