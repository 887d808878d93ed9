// Tells which of a board's named costs an op depends on, so that calibration varies no others.
#pragma once

#include <functional>
#include <set>

#include "base/units.h"

namespace tensim::kernels {

// The entries of a board's cost tables that `work` looks up.
std::set<const Cycles*> costs_read_by(const std::function<void()>& work);

}  // namespace tensim::kernels
