// ttnn.to_layout, which is a tilize or an untilize.
#pragma once

#include "kernels/core/script.h"
#include "kernels/layout/untilize/op.h"

namespace tensim::kernels {

// The input in this layout, by the `dtype` and `memory_config` that are given. A host tensor is converted there.
TensorRef bind_layout(Layout layout, const Arguments& given, Script& script, const Untilize& untilize = {});

inline bool is_on_one_core(const Arguments& given) { return given["use_multicore"] && !given["use_multicore"].flag(); }

Invocation layout_invocation(const Site& site);

}  // namespace tensim::kernels
