// Times and sizes as reports and errors print them: three significant digits, in units that step by a thousand.
#pragma once

#include <string>

#include "base/units.h"

namespace tensim {

std::string duration_text(double ns);  // "12.3 us"
std::string size_text(Bytes size);     // "1.50 MB"

}  // namespace tensim
