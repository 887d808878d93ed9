#include "base/units.h"

#include <fmt/format.h>

namespace tensim {

std::string to_string(Bytes size) { return fmt::format("{} B", fmt::group_digits(size.count)); }

std::string to_string(MeshShape mesh) { return fmt::format("{}x{}", mesh.rows, mesh.columns); }

}  // namespace tensim
