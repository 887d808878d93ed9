// What `tensim diff` prints, and writes for scripts.
#pragma once

#include <string>

#include "analysis/diff.h"

namespace tensim::viz {

std::string diff_report(const analysis::Diff& diff, size_t top, size_t width);
std::string diff_json(const analysis::Diff& diff);

}  // namespace tensim::viz
