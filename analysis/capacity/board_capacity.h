// One board's row of a Capacity.
#pragma once

#include "analysis/capacity/served_model.h"

namespace tensim::analysis {

// An Error goes into the row.
CapacityRow board_capacity(ServedModel& model, runtime::Simulations& simulations);

}  // namespace tensim::analysis
