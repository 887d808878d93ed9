// Attention's heads among the columns of a matrix, whichever reshapes, permutes and slices take them out or put them
// back.
#pragma once

#include "compiler/fusions/fuser.h"

namespace tensim::compiler {

struct HeadView {
  Value source;
  Dims shape;               // [B, H, S, D]
  int64_t first = 0;        // The first head's column,
  int64_t stride = 0;       // and how far apart the heads start.
  bool transposed = false;  // Each is wanted as [D, S].
};

// The source is [B * S, width], in any rank.
std::optional<HeadView> heads_split_into(Value heads);
// The source is [B, H, S, D], with its batches in any rank.
std::optional<HeadView> heads_joined_in(Value rows);

// The op that makes heads of all of `rows`, if nothing else uses them.
ttir::SplitHeadsAloneOp only_split_of(Value rows);

// Whether it is a matmul or a linear op of one matrix of weights, which is evaluated once.
bool is_projection(Operation* op, const Target& target);

// The projection again, where it stands and under its name, with `columns` applied to its weights and its bias.
Value with_columns(Operation* projection, mlir::OpBuilder& builder,
                   llvm::function_ref<Value(GraphBuilder&, Value)> columns);

}  // namespace tensim::compiler
