// What the ops of several operands share on the host: their result, and how their values line up.
#pragma once

#include "kernels/core/script.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {

// Of a call on these operands. It takes the shards of the first one that has its shape.
TensorSpec broadcast_result(const std::vector<TensorRef>& operands, std::optional<DataType> dtype,
                            std::optional<MemoryConfig> memory);

// Visits `result` in runs. Tensor 0 of each run is the result, and the operands follow.
void for_each_broadcast(const Values& result, std::initializer_list<const Values*> operands,
                        const std::function<void(const Run&)>& visit);

}  // namespace tensim::kernels
