// A sweep as a table, for a spreadsheet, for scripts and as a picture.
#pragma once

#include <string>

#include "analysis/sweep.h"

namespace tensim::viz {

std::string sweep_report(const analysis::Sweep& sweep, size_t width);
std::string sweep_csv(const analysis::Sweep& sweep);
std::string sweep_json(const analysis::Sweep& sweep);
std::string sweep_svg(const analysis::Sweep& sweep);
// Throws an Error unless the path is that of an SVG file.
void check_plot_name(const std::string& path);

}  // namespace tensim::viz
