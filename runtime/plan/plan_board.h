// The board that a vendor's plan was compiled for.
#pragma once

#include "compiler/import/ttnn/vendor_plan.h"
#include "sim/board/board_changes.h"

namespace tensim::runtime {

// The usual board with the plan's chips, given its grid and its rings. Throws an Error if there is none.
sim::Board board_of(const compiler::VendorPlan& plan, std::span<const sim::BoardChange> changes = {});

}  // namespace tensim::runtime
