// A model's repeated layers, cut down to a few, so that a choice for the whole model can be tried quickly.
#pragma once

#include "compiler/dialects/dialects.h"

namespace tensim::compiler {

struct ShortenedModel {
  mlir::OwningOpRef<FuncOp> function;  // It computes something else, but its layers take the model's time.
  int64_t left_out = 0;                // How many layers were cut.
};

// Whether the op is of the middle one of the layers that are left, which stands for those that were cut. An op that a
// fusion has made counts with the one that it is named for.
bool stands_for_cut_layers(Operation* op);

// With `kept` of its layers, from 1 to 3. Unset unless it has many more.
std::optional<ShortenedModel> shortened(FuncOp function, int64_t kept = 3);

}  // namespace tensim::compiler
