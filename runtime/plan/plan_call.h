// One call of a vendor's plan, made through the binder.
#pragma once

#include "compiler/import/ttnn/vendor_plan.h"
#include "runtime/script/device.h"

namespace tensim::runtime {

// Gives the op's results, and leaves its steps as the device's latest. `tensors` has one for each of the plan's.
//
// A plan may be for another release of TTNN than the one modelled. So if `may_simplify`, a call that is refused is made
// again without its configs, and then without its shards, and its steps say so. Throws the first refusal if that fails.
std::vector<script::TensorPtr> make_call(const compiler::VendorPlan& plan, const compiler::PlanOp& op,
                                         const std::vector<script::TensorPtr>& tensors, script::Device& device,
                                         bool may_simplify);

}  // namespace tensim::runtime
