// A DeviceOp as JSON: its params as {"Name": fields}, and the operands that it omits by their names.
#pragma once

#include "base/described_json.h"
#include "kernels/core/op.h"

template <>
struct tensim::OwnJson<tensim::kernels::DeviceOp> {
  static nlohmann::json write(const kernels::DeviceOp& op);
  static void read(const nlohmann::json& json, kernels::DeviceOp& op);
};

namespace tensim::runtime {

// Rewrites an op of a profile of version 2. What is damaged is left for `read` to name.
void upgrade_op_of_version_2(nlohmann::json& op);

}  // namespace tensim::runtime
