// The part of decompose-indexing that the importer runs, so that the passes before it meet only lookups of rows.
#pragma once

#include "compiler/passes/rewriting.h"

namespace tensim::compiler {

Value lower_index_tensor(ttir::IndexTensorOp op, GraphBuilder& graph);
Value lower_index_put(ttir::IndexPutOp op, GraphBuilder& graph);
Value lower_wrap_indices(ttir::WrapIndicesOp op, GraphBuilder& graph);

}  // namespace tensim::compiler
