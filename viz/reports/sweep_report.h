// A sweep as a table, for a spreadsheet, for scripts and as a picture.
#pragma once

#include <string>

#include "analysis/sweep.h"

namespace tensim::viz {

std::string sweep_report(const analysis::Sweep& sweep, size_t width);
std::string sweep_csv(const analysis::Sweep& sweep);
std::string sweep_json(const analysis::Sweep& sweep);
std::string sweep_svg(const analysis::Sweep& sweep);

}  // namespace tensim::viz
