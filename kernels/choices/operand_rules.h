// The formats and layouts that TTNN's calls insist on, where the simulated kernels could take others.
// tests/ttnn checks them against the ttnn package's own validation.
#pragma once

#include "kernels/op_spec.h"

namespace tensim::kernels {

// Why TTNN would refuse the call, or would give a result of another form.
std::optional<std::string> broken_operand_rule(const OpSpec& call);

// The part of that which says what takes no integers, in whatever layout.
std::optional<std::string> broken_integer_rule(const OpSpec& call);

// Of the indices that a sort or a top-k gives.
DataType sort_index_type(const TensorSpec& input, int dim);

// Where paged_update_cache takes its update: a user to a core.
MemoryConfig cache_update_shards(const TensorSpec& update, GridSize grid);

}  // namespace tensim::kernels
