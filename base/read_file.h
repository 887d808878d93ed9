// Reading a whole file within a limit.
#pragma once

#include <filesystem>
#include <string>

#include "base/units.h"

namespace tensim {

// Throws an Error if the file cannot be read or is larger than `limit`.
std::string read_file(const std::filesystem::path& path, Bytes limit);

}  // namespace tensim
