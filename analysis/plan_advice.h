// What tensim would do in place of a vendor's plan.
#pragma once

#include "analysis/explain.h"

namespace tensim::analysis {

// As `explain`, with advice from tensim's own plan for the TTIR, which is looked for beside the plan unless it is
// given. The compile options are for that plan, whose level is 2 unless they give another above 0.
Explanation explain_plan(const runtime::Model& plan, const std::optional<std::string>& ttir,
                         runtime::Simulations& simulations, const runtime::RunOptions& options);

}  // namespace tensim::analysis
