// Says where an op is timed as something other than what the device does, so that every report can name it.
#pragma once

#include "kernels/values/computation.h"
#include "sim/board/board.h"

namespace tensim::kernels {

// Each gives clauses such as "the sliding window is ignored", parted by "; ", or nothing.
// What holds for every launch of a call.
std::string approximation_of_call(const DeviceWork& work);
// What holds for one device op on this board.
std::string approximation_of_launch(const OpSpec& op, const sim::Board& board);

// Adds clauses, unless they are there.
void add_approximation(std::string& to, std::string_view clauses);

}  // namespace tensim::kernels
