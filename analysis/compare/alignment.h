// Lines the ops of a device run up with those of our compilation of the model.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernels/core/op.h"

namespace tensim::analysis {

// For each device op, the index of its counterpart in the model, if it has one. Both keep their order.
// Counterparts are of one kind and make a result of one size. A null device op matches nothing.
std::vector<std::optional<size_t>> align(std::span<const kernels::DeviceOp* const> device,
                                         std::span<const kernels::DeviceOp* const> model);

// How two counterparts differ in what decides their time: "fidelity LoFi, ours HiFi4". Empty if they do not.
std::string differences(const kernels::DeviceOp& device, const kernels::DeviceOp& model);

}  // namespace tensim::analysis
