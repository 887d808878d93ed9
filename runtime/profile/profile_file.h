// The saved form of a Profile. docs/formats.md describes it.
#pragma once

#include <filesystem>
#include <string>

#include "runtime/profile/profile.h"

namespace tensim::runtime {

// Raise this with any change to a struct that a Profile holds, once files of the old form are in people's hands.
inline constexpr int kProfileVersion = 3;

std::string serialize(const Profile& profile);

// Throws an Error for a file that is not a profile, is of another version or is damaged.
Profile load_profile(const std::filesystem::path& path);

// One op, as a profile holds it, with the format's version.
std::string serialize(const kernels::DeviceOp& op);
kernels::DeviceOp parse_spec(const std::string& text, const std::string& origin);

}  // namespace tensim::runtime
