#include "sim/units.h"

#include <fmt/format.h>

namespace tensim {

std::string to_string(Bytes size) { return fmt::format("{} B", fmt::group_digits(size.count)); }

}  // namespace tensim
