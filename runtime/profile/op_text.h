// Short descriptions of an op's tensors and arithmetic, for tables and reports.
#pragma once

#include <optional>
#include <string>

#include "kernels/core/op.h"

namespace tensim::runtime {

std::string shape_text(const kernels::TensorSpec& tensor);   // "32x2048", without leading ones
std::string layout_text(const kernels::TensorSpec& tensor);  // "tile" or "row-major"
std::string memory_text(const kernels::TensorSpec& tensor);  // "DRAM", or "L1 height 64x[32x256]" for 64 such shards

// "32x64 bf16 tile DRAM, 64x32 bfp8 tile DRAM -> 32x32 bf16 tile L1"
std::string tensors_text(const kernels::OpTensors& op);

// "HiFi2". Unset for the ops that take no compute config.
std::optional<std::string> fidelity_text(const kernels::DeviceOp& op);

}  // namespace tensim::runtime
