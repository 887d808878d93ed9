// What the readers of a Profile or an DeviceOp take for granted, and a file may break.
#pragma once

#include "runtime/profile/profile.h"

namespace tensim::runtime {

// Both throw a JsonMismatch.
void check_saved(const kernels::DeviceOp& op, const std::string& place);
void check_saved(const Profile& profile);

}  // namespace tensim::runtime
