// What `tensim diff` prints, and writes for scripts.
#pragma once

#include <string>

#include "runtime/diff.h"

namespace tensim::viz {

std::string diff_report(const runtime::Diff& diff, size_t top, size_t width);
std::string diff_json(const runtime::Diff& diff);

}  // namespace tensim::viz
